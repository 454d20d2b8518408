"""Where a question's evidence lies in the text."""

import numpy as np

import dpl

from .sets import Candidates, distances, indices, mean_over_links, same_paragraph, sum_over_pairs


@dpl.factor(weight=0.5)
def adjacency(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    """Neighbouring sentences tend to be evidence together."""
    return sum_over_pairs(sets, distances(candidates) == 1)


@dpl.factor(weight=1.0)
def window(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    """Evidence from one paragraph lies within a window of sentences, 8 unless set."""
    return sum_over_pairs(sets, distances(candidates) >= candidates[0].settings.window) == 0


@dpl.factor
def proximity(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    """In running text, the further apart two sentences are, the less likely they are evidence together."""
    kind, far = candidates[0].document.kind, 2 * candidates[0].settings.window
    if kind == "entries":
        return np.zeros(len(sets))
    apart = distances(candidates)
    if kind == "sections":
        apart = apart + far * np.triu(~same_paragraph(candidates))
    return -mean_over_links(sets, np.log(np.clip(apart, 1, far)))


@dpl.factor
def list_with_lead_in(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    """An item of a list comes with the sentence that introduces the list."""
    chosen = np.array(indices(candidates))
    return sum_over_pairs(sets, candidates[0].document.layout.lead_in[chosen] == chosen[:, None]) > 0


@dpl.factor(languages=["en"])
def pronoun_resolved(candidates: Candidates, sets: np.ndarray) -> np.ndarray:
    """A sentence that opens with a pronoun comes with the one before it."""
    refers = candidates[0].document.layout.opens_with_pronoun[indices(candidates)]
    return sum_over_pairs(sets, (distances(candidates) == 1) & refers)
