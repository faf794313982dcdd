"""A vendor's claims as a buyer writes them down, in YAML or as a table."""

from pathlib import Path
from typing import Any, get_args

from rehear.files import yaml_file
from rehear.files.grid import plain_name, plain_number, read_grid
from rehear.files.shape_errors import reading
from rehear.model.base import Record, Text
from rehear.model.claims import ABOUT_A_CASE, Claim, Kind
from rehear.model.errors import InputError


class RunsClaim(Claim):
    """A claim, with the run that it is about."""

    run: Text = ""
    """Needed only where there are several runs."""


class _ClaimsFile(Record):
    """The YAML file. Its `run` applies to every claim that names none."""

    run: Text = ""
    claims: tuple[RunsClaim, ...]


def read_claims(path: Path) -> list[RunsClaim]:
    claims = _from_yaml(path) if path.suffix.lower() in (".yaml", ".yml") else _from_table(path)
    if not claims:
        raise InputError(path, "it holds no claims")
    return claims


def _from_yaml(path: Path) -> list[RunsClaim]:
    document = yaml_file.load(path)
    if isinstance(document.data, dict):
        document.data.setdefault("claims", [])
        if isinstance(document.data["claims"], list):
            _expand_short_forms(document)
    claims_file = document.validate(_ClaimsFile)
    return [claim.model_copy(update={"run": claim.run or claims_file.run}) for claim in claims_file.claims]


def _expand_short_forms(document: yaml_file.Document) -> None:
    """Move each short form, such as `pass_rate: 92%` or `failures: [a, b]`, into `claims`, with its line number."""
    claims = document.data["claims"]
    short_keys = [key for key in document.data if key == "failures" or key in get_args(Kind)]
    for key in short_keys:
        kind = "failure" if key == "failures" else key
        main_field = "case" if kind in ABOUT_A_CASE else "value"
        entries = document.data.pop(key)
        if not isinstance(entries, list):
            entries = [entries]
        key_line = document.lines[(key,)]
        for position, entry in enumerate(entries):
            document.lines["claims", len(claims)] = document.lines.get((key, position), key_line)
            fields = entry if isinstance(entry, dict) else {main_field: entry}
            claims.append({"kind": kind, **fields})


def _from_table(path: Path) -> list[RunsClaim]:
    grid = read_grid(path, lambda column: plain_name(column) in RunsClaim.model_fields)
    claims = []
    for row in grid.rows:
        fields: dict[str, Any] = {plain_name(column): row.text(column) for column in grid.columns if row.text(column)}
        fields["kind"] = plain_name(fields.get("kind", ""))
        fields["value"] = plain_number(fields.get("value", ""))
        fields["where"] = _parse_where(fields.get("where", ""))
        with reading(path, row.place):
            claims.append(RunsClaim.model_validate(fields))
    return claims


def _parse_where(cell: str) -> dict[str, str]:
    """Parse labels that are written as `country=FR; risk=home`."""
    labels = {}
    for pair in cell.split(";"):
        if pair:
            key, _, value = pair.partition("=")
            labels[key.strip()] = value.strip()
    return labels
