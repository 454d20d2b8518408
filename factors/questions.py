"""Factors between two questions on one document."""

import numpy as np

import dpl

from .sets import Candidates, count_members, size


@dpl.factor(weight=0.3)
def limited_overlap(
    first: Candidates, sets1: np.ndarray, second: Candidates, sets2: np.ndarray
) -> np.ndarray:
    """Two questions share under half of their evidence sentences, unless another ratio is set."""
    if _is_linked(first[0]) or _is_linked(second[0]):
        return np.ones((len(sets1), len(sets2)), bool)
    same = [[a.sentence is b.sentence for b in second] for a in first]
    shared = count_members(sets1, same) @ sets2.T
    return shared / (size(sets1)[:, None] + size(sets2) - shared) < first[0].settings.max_overlap


def _is_linked(x: dpl.Instance) -> bool:
    """`dpl augment` marks questions that rest on another's evidence. Any push on one would part the two."""
    return bool(x.question.meta.get("twins")) or str(x.question.meta.get("relation")) == "transitive"
