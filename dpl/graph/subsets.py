"""The sets that a query's evidence is chosen from, as one mask over its candidates in order of promise."""

import functools
import heapq
import math

import numpy as np

CANDIDATES = 24
# How many sets there are of 1, 2, … sentences: all single ones, nearly all pairs, and the likeliest larger.
_COUNTS = (24, 200, 200, 130, 80, 50, 30, 20, 10, 10)
LARGEST = len(_COUNTS)


def _likeliest(size: int, count: int) -> list[tuple[int, ...]]:
    """A candidate's chance falls about as one over its rank, so sets go by the product of their ranks."""
    found: list[tuple[int, ...]] = []
    waiting, seen = [(0, tuple(range(size)))], set()
    while waiting and len(found) < count:
        found.append(ranks := heapq.heappop(waiting)[1])
        for place, (rank, limit) in enumerate(zip(ranks, (*ranks[1:], CANDIDATES), strict=True)):
            if rank + 1 < limit and (moved := (*ranks[:place], rank + 1, *ranks[place + 1 :])) not in seen:
                seen.add(moved)
                heapq.heappush(waiting, (math.prod(r + 1 for r in moved), moved))
    return found


def _mask() -> np.ndarray:
    members = [ranks for size, count in enumerate(_COUNTS, 1) for ranks in _likeliest(size, count)]
    mask = np.zeros((len(members), CANDIDATES), bool)
    for row, ranks in enumerate(members):
        mask[row, ranks] = True
    return mask


MASK = _mask()  # [sets, candidates], the smaller sets first
MEMBERS = MASK.astype(np.float32)
SIZES = MASK.sum(1)
STARTS = np.cumsum([0, *_COUNTS[:-1]])  # Where the sets of each size begin.


@functools.cache
def among(count: int) -> tuple[np.ndarray, np.ndarray]:
    """For a query with only `count` candidates: the sets that it can use, and their mask."""
    rows = np.flatnonzero(~MASK[:, count:].any(1))
    return rows, MASK[rows, :count]
