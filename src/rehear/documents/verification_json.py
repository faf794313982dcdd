"""What `rehear verify --json` prints. Its keys are public: add to them, and never rename or drop one."""

from rehear.documents.result_json import Json, result_json
from rehear.scoring.reports.verification import Verification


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
    }
