"""A mean as a percentage, with its 95% interval."""

import math
from collections import defaultdict
from collections.abc import Iterable
from statistics import NormalDist
from typing import NamedTuple

_Z = NormalDist().inv_cdf(0.975)


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.1f} ({self.low:.1f}–{self.high:.1f})"


def estimate(scores: Iterable[tuple[str, float]]) -> Estimate | None:
    """Wilson's interval for scores from 0 to 1, each given with its document.

    Questions on one document tend to be right or wrong together, so they count for fewer than they are.
    """
    by_document = defaultdict(list)
    for document, score in scores:
        by_document[document].append(score)
    if not (size := float(sum(map(len, by_document.values())))):
        return None
    mean = math.fsum(map(math.fsum, by_document.values())) / size
    spread = mean * (1 - mean)
    variance = math.fsum((sum(own) - mean * len(own)) ** 2 for own in by_document.values()) / size**2
    if variance * size > spread > 0:
        size = spread / variance
    centre = mean + _Z**2 / (2 * size)
    reach = _Z * math.sqrt(spread / size + _Z**2 / (4 * size**2))
    low, high = ((centre + sign * reach) / (1 + _Z**2 / size) for sign in (-1, 1))
    return Estimate(100 * mean, max(0.0, 100 * low), min(100.0, 100 * high))
