"""Many paid jobs: an estimate beforehand, a few at a time, a ceiling on cost, and nothing paid for is dropped."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Generic, TypeVar

from rehear.client.model import FatalError, Model
from rehear.model.errors import RehearError
from rehear.model.text import count

T = TypeVar("T")
_GIVE_UP_AFTER = 8
"""So many jobs in a row with no reply mean that nobody is there."""


@dataclass(frozen=True)
class Job(Generic[T]):
    work: Callable[[], T]
    calls: int
    cost: float | None
    """An estimate in dollars; None where the price is not known."""


def estimate(calls: int, cost: float | None, about: bool = False) -> str:
    price = "unknown" if cost is None else f"about ${cost:,.2f}" if cost >= 0.01 or not cost else "under $0.01"
    return f"{'About ' * about}{count(calls, 'call')}. Estimated cost: {price}."


def total_cost(jobs: Sequence[Job[T]]) -> float | None:
    return None if any(job.cost is None for job in jobs) else sum(job.cost or 0 for job in jobs)


@dataclass
class SpendingTerms:
    """The terms on which jobs are run."""

    concurrency: int = 4
    max_cost: float | None = None
    confirm: Callable[[str], None] = lambda estimate: None
    """Shown the estimate before anything is spent. It raises to refuse."""
    progress: Callable[[str, float], None] = lambda name, share: None

    def agree(self, calls: int, cost: float | None, about: bool = False) -> None:
        if self.max_cost is not None and cost is None:
            raise RehearError("--max-cost needs a price, and litellm knows none for this model. Give one with --price.")
        self.confirm(estimate(calls, cost, about))

    def run(self, models: Sequence[Model], jobs: Sequence[Job[T]], keep: Callable[[T], bool]) -> None:
        """`keep` stores each result as it comes, and says whether a reply came. Raises if work is left undone."""
        waiting, running = deque(jobs), dict[Future[T], Job[T]]()
        stop: BaseException | None = None
        silent = 0
        with ThreadPoolExecutor(self.concurrency) as pool:
            while running or (waiting and not stop):
                try:
                    # The first job goes alone, so that a bad key is tried once.
                    room = 1 if len(waiting) + len(running) == len(jobs) else self.concurrency
                    while (
                        waiting
                        and not stop
                        and len(running) < room
                        and self._affords(models, [*running.values(), waiting[0]])
                    ):
                        running[pool.submit(waiting[0].work)] = waiting[0]
                        waiting.popleft()
                    if not running:
                        raise RehearError(
                            f"Stopped at --max-cost, with {len(waiting):,} of {len(jobs):,} left. "
                            "Run it again to go on."
                        )
                    for done in wait(running, return_when=FIRST_COMPLETED).done:
                        if error := done.exception():
                            del running[done]
                            raise error
                        silent = 0 if keep(done.result()) else silent + 1
                        del running[done]
                    if silent >= _GIVE_UP_AFTER:
                        raise FatalError(
                            f"{silent} calls in a row got no reply. Check the address; run it again to go on."
                        )
                    self.progress("Calling", 1 - (len(waiting) + len(running)) / len(jobs))
                except (KeyboardInterrupt, FatalError) as cause:
                    # Calls in flight are paid for already, so wait for them.
                    stop = stop or cause
                    for model in models:
                        model.stop.set()
        if stop:
            raise stop

    def _affords(self, models: Sequence[Model], jobs: list[Job[T]]) -> bool:
        return self.max_cost is None or sum(model.spent for model in models) + (total_cost(jobs) or 0) <= self.max_cost
