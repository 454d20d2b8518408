"""Every set of at most K out of M candidates, as one mask."""

import functools
from itertools import combinations

import numpy as np
import torch


class Subsets:
    """Ordered by size, so row i is candidate i alone. The empty set is handled apart, in support.py."""

    def __init__(self, candidates: int, largest: int) -> None:
        self.candidates, self.largest = candidates, largest
        members = [c for size in range(1, largest + 1) for c in combinations(range(candidates), size)]
        self.mask = np.zeros((len(members), candidates), bool)  # [sets, candidates]
        for row, chosen in enumerate(members):
            self.mask[row, chosen] = True
        self.row_of = {chosen: row for row, chosen in enumerate(members)}
        self.members = torch.from_numpy(self.mask).float()
        self.sizes = self.members.sum(1).long()  # [sets]
        self.by_size = torch.nn.functional.one_hot(self.sizes - 1, largest).float()  # [sets, sizes]
        self._among = [self._restrict(count) for count in range(candidates + 1)]

    def __len__(self) -> int:
        return len(self.mask)

    def among(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """For a question with only `count` candidates: the rows that it can use, and their mask."""
        return self._among[count]

    def _restrict(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        rows = np.flatnonzero(~self.mask[:, count:].any(1))
        mask = np.ascontiguousarray(self.mask[rows, :count])
        mask.flags.writeable = False  # Every factor gets this same array.
        return rows, mask


@functools.cache
def subsets_up_to(largest: int) -> Subsets:
    """793 sets up to size 4, 2,509 up to 6, and 8,099 up to 10, where a 13th candidate is worth its cost."""
    return Subsets(12 if largest <= 6 else 13, largest)
