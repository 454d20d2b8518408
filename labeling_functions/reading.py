"""Where an extractive reader looks for the answer. English only, and slow."""

import math
from itertools import accumulate, pairwise

import dpl

from .batches import by_question

FLOOR = 0.02  # Differences between smaller shares are noise.


@dpl.labeling_function(weight=0.3, kind="score", batch=True, shortlist=6, languages=["en"])
def reader_attends(instances: list[dpl.Instance]) -> list[float]:
    """Given the most promising sentences together, a reader looks for the answer in this one."""
    groups = by_question(instances)
    passages = [(group[0].question.text, " ".join(x.sentence.text for x in group)) for group in groups]
    scores = []
    for group, reading in zip(groups, instances[0].models.read(passages), strict=True):
        starts = list(accumulate((len(x.sentence.text) + 1 for x in group), initial=0))
        total = reading.probability() or 1
        scores += [math.log(FLOOR + reading.probability(within=span) / total) for span in pairwise(starts)]
    return scores
