"""What a published result discloses, and which of that is a warning."""

from rehear.documents.published_result import PublishedResult
from rehear.model.disclosures import Disclosure
from rehear.scoring.reports.result import RunResult
from rehear.workspace.operations.commitment_check import commitment_disclosures
from rehear.workspace.state.open_store import OpenStore


def disclosures_of(store: OpenStore, result: RunResult, published: PublishedResult) -> list[Disclosure]:
    """Return all that a result discloses, warnings first. `store` holds that result and nothing else."""
    if result.verdict and not result.settled:
        return [Disclosure("not_settled", "The verdict is not settled."), *commitment_disclosures(store, result.run)]
    return commitment_disclosures(store, result.run)
