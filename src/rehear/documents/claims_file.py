"""A vendor's claims as a buyer writes them down, in YAML or as a table."""

from pathlib import Path
from typing import Any, get_args

from rehear.files import yaml_file
from rehear.files.grid import plain_name, plain_number, read_grid
from rehear.files.shape_errors import reading
from rehear.model.base import Record, Text
from rehear.model.claims import Claim, Kind
from rehear.model.errors import InputError


class RunsClaim(Claim):
    run: Text = ""
    """Needed only where there are several runs."""


class _ClaimsFile(Record):
    run: Text = ""
    claims: tuple[RunsClaim, ...]


def read_claims(path: Path) -> list[RunsClaim]:
    claims = _from_yaml(path) if path.suffix.lower() in (".yaml", ".yml") else _from_table(path)
    if not claims:
        raise InputError(path, "it holds no claims")
    return claims


def _from_yaml(path: Path) -> list[RunsClaim]:
    """`pass_rate: 92%` and `failures: [a, b]` are short for entries of `claims`."""
    document = yaml_file.load(path)
    data = document.data
    if isinstance(data, dict) and isinstance(data.setdefault("claims", []), list):
        for key in [key for key in data if key in (*get_args(Kind), "failures")]:
            kind, given = "failure" if key == "failures" else key, data.pop(key)
            for at, entry in enumerate(given if isinstance(given, list) else [given]):
                short = {"case" if kind in ("failure", "dismissed") else "value": entry}
                document.lines["claims", len(data["claims"])] = document.lines.get((key, at), document.lines[key,])
                data["claims"].append({"kind": kind, **(entry if isinstance(entry, dict) else short)})
    found = document.validate(_ClaimsFile)
    return [claim.model_copy(update={"run": claim.run or found.run}) for claim in found.claims]


def _from_table(path: Path) -> list[RunsClaim]:
    grid = read_grid(path, lambda column: plain_name(column) in RunsClaim.model_fields)
    claims = []
    for row in grid.rows:
        cells: dict[str, Any] = {plain_name(column): text for column in grid.columns if (text := row.text(column))}
        pairs = (pair.partition("=") for pair in cells.pop("where", "").split(";") if pair)
        cells |= {"kind": plain_name(cells.get("kind", "")), "value": plain_number(cells.get("value", ""))}
        with reading(path, row.place):
            claims.append(
                RunsClaim.model_validate(cells | {"where": {key.strip(): value.strip() for key, _, value in pairs}})
            )
    return claims
