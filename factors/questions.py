"""Factors between two questions on one document."""

import numpy as np

import dpl

from .sets import Candidates, count_members, size


@dpl.factor(weight=0.3)
def limited_overlap(
    first: Candidates, sets1: np.ndarray, second: Candidates, sets2: np.ndarray
) -> np.ndarray:
    """Two questions share under half of their evidence sentences, unless another ratio is set.

    A question and its opposite, from `dpl augment`, should have the same evidence instead.
    """
    same = [[a.sentence is b.sentence for b in second] for a in first]
    shared = count_members(sets1, same) @ sets2.T
    overlap = shared / (size(sets1)[:, None] + size(sets2) - shared)
    one, other = _family(first[0]), _family(second[0])
    if one & other:
        return overlap == 1
    # Pushing on one of two opposites would part them too, and a chain holds the evidence of its sources.
    chained = any(str(x.question.meta.get("relation")) == "transitive" for x in (first[0], second[0]))
    return (overlap < first[0].settings.max_overlap) | (chained or len(one | other) > 2)


def _family(x: dpl.Instance) -> set[str]:
    """The ids of the question, and of those that are the same question in other words or turned round."""
    twins = x.question.meta.get("twins")
    return {x.question.id, *map(str, twins if isinstance(twins, list) else ())}
