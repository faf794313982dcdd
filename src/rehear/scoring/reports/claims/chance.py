"""Allowing for chance over a whole list of claims.

A true figure lies outside its 95% interval one time in twenty, so a vendor with twenty true figures would often be
accused. A claim is therefore contradicted only outside a wider interval, which gives each figure its share of the 5%.
"""

import math

_CHANCE_PER_SIDE = 0.025


def widened(low: float, centre: float, high: float, figures: int) -> tuple[float, float]:
    """Return a 95% interval, widened so that those of so many figures all hold together at 95%.

    The logarithm of a tail's chance falls at least in proportion to the distance from the centre, so distances grow by
    the ratio of the two logarithms. That is a little more than a normal curve needs, and suits small counts too.
    """
    factor = math.log(_CHANCE_PER_SIDE / max(figures, 1)) / math.log(_CHANCE_PER_SIDE)
    centre = min(max(centre, low), high)
    return centre - (centre - low) * factor, centre + (high - centre) * factor
