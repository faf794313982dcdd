"""How often a spot-check contradicts a vendor. It prints the table in docs/spot-check.md."""

from tempfile import TemporaryDirectory

from spot_check_simulation import nq301, share_accused, tau_airline

BUYERS = 200
VENDORS = {
    "Honest, and reviewed everything": {},
    "The same, and claims the rates of ten groups too": {"groups": 10},
    "Honest, and reviewed only its queue": {"reviews": "queue"},
    "Reviewed nothing, and gives its judge's rate": {"reviews": "nothing"},
    "Adds 1 point by false overrides": {"false_overrides": 0.01},
    "Adds 5 points by false overrides": {"false_overrides": 0.05},
    "Adds 10 points by changing grades, and reviewed nothing": {"false_grades": 0.1, "reviews": "nothing"},
    "Adds 20 points in that way": {"false_grades": 0.2, "reviews": "nothing"},
}

if __name__ == "__main__":
    for title, vendor in VENDORS.items():
        shares = []
        for rows in (nq301(), tau_airline()):
            with TemporaryDirectory() as folder:
                shares.append(f"{share_accused(folder, rows, BUYERS, **vendor):.1%}")
        print(f"| {title} | {' | '.join(shares)} |", flush=True)
