"""Factors between two questions on one document."""

from collections.abc import Mapping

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
    one, other = first[0], second[0]
    if _family(one, "symmetric", "synonym") & _family(other, "symmetric", "synonym"):
        return overlap == 1
    if one.question.id in _family(other, "transitive") or other.question.id in _family(one, "transitive"):
        return np.ones_like(overlap, bool)
    return overlap < one.settings.max_overlap


def _family(x: dpl.Instance, *relations: str) -> set[str]:
    """The ids of the question, and of those that it follows from by one of these relations."""
    links = x.question.meta.get("links")
    family = {x.question.id}
    for origin in [x.question.meta, *(links if isinstance(links, list) else ())]:
        if isinstance(origin, Mapping) and str(origin.get("relation")) in relations:
            family.update(map(str, sources) if isinstance(sources := origin.get("sources"), list) else ())
    return family
