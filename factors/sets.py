"""Arithmetic on the [sets, candidates] mask that factors receive."""

from collections.abc import Sequence

import numpy as np

import dpl

Candidates = Sequence[dpl.Instance]


def indices(candidates: Candidates) -> list[int]:
    return [x.sentence.index for x in candidates]


def sum_over_pairs(sets: np.ndarray, table: np.ndarray) -> np.ndarray:
    """For each set, the sum of `table[i, j]` over its members i and j."""
    if not table.any():
        return np.zeros(len(sets))
    members = sets.astype(np.float32)
    return np.einsum("sm,sm->s", members @ table.astype(np.float32), members)


def mean_over_links(sets: np.ndarray, table: np.ndarray) -> np.ndarray:
    """The same for each sentence after the first, so that a set gains little by size alone."""
    return sum_over_pairs(sets, table) / np.maximum(size(sets) - 1, 1)


def count_members(sets: np.ndarray, flags: Sequence[object] | np.ndarray) -> np.ndarray:
    """For each set, how many members have a flag: [sets], or [sets, flags] for a table of flags."""
    return sets.astype(np.float32) @ np.asarray(flags, np.float32)


def size(sets: np.ndarray) -> np.ndarray:
    return count_members(sets, np.ones(sets.shape[1], np.float32))


def same_paragraph(candidates: Candidates) -> np.ndarray:
    paragraph = np.array([x.sentence.paragraph.index for x in candidates])
    return paragraph[:, None] == paragraph


def distances(candidates: Candidates) -> np.ndarray:
    """How many sentences j comes after i; 0 if it comes before, or in another paragraph."""
    index = np.array(indices(candidates))
    return np.maximum(index - index[:, None], 0) * same_paragraph(candidates)
