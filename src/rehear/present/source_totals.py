"""Where a source's own totals differ from its rows."""

from rehear.scoring.reports.recount import Recount


def source_mismatches(figures: list[Recount]) -> list[str]:
    """Return a sentence for each total that a source claims and its own rows contradict."""
    return [
        f"The source's summary contradicts its rows: {figure.name} claims {float(figure.claimed):.4g}, "
        f"and the rows give {float(figure.recounted):.4g}."
        for figure in figures
        if figure.recounted is not None and not figure.agrees
    ]
