"""What `rehear verify --json` prints. Its keys are public: add to them, and never rename or drop one."""

from rehear.documents.result_json import Json, result_json
from rehear.scoring.reports.verification import UnderPolicy, Verification


def verification_json(checked: Verification) -> Json:
    return {
        "holds": not checked.problems,
        "problems": checked.problems,
        "warnings": [{"kind": warning.kind, "text": warning.text} for warning in checked.warnings],
        "disclosures": [disclosure._asdict() for disclosure in checked.disclosures],
        "remarks": checked.remarks,
        "publisher": checked.publisher or None,
        "signed_by": checked.signed_by,
        "result": result_json(checked.result) if checked.result else None,
        "policy": _under_policy(checked.under_policy) if checked.under_policy else None,
    }


def _under_policy(held: UnderPolicy) -> Json:
    return {
        "name": held.name,
        "met": not held.shortfalls,
        "shortfalls": held.shortfalls,
        "verdict": held.result.verdict,
        "settled": held.result.settled,
        "missing": {
            "cases": held.missing.cases,
            "repeats": [{"case": case, "why": why} for case, why in held.missing.repeats],
            "checks": [{"case": case, "check": check} for case, check in held.missing.checks],
        },
        "result": result_json(held.result),
    }
