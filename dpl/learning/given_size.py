"""Hold labels to the mean number of sentences that the user asked for."""

import numpy as np

from dpl.graph.decode import best_sets
from dpl.graph.heads import softmax
from dpl.graph.subsets import LARGEST, SIZES
from dpl.learning.sample import Sample

SPREAD = 0.3  # Of log sizes, about what people's labels have.
_STEEPEST = 60.0


def size_shift(sample: Sample, mean: float) -> list[float]:
    """What to add to the log-odds of each size, by bisection. A statement gets one sentence at least."""
    graph, sizes = sample.graph, np.log(np.arange(1, LARGEST + 1))
    per_row = mean * len(sample.questions) / len(graph)
    around = -((sizes - np.log(max(per_row, 1))) ** 2) / (2 * SPREAD**2)
    low, high = -_STEEPEST, _STEEPEST
    for _ in range(14 if mean > 1 else 0):
        slope = (low + high) / 2
        sets = softmax(sample.posterior.log_scores + (around + slope * sizes).astype(np.float32)[SIZES - 1])
        chosen = np.where(best_sets(sets, graph.present)[0], graph.candidates, -1)
        found = np.mean([len(set(chosen[own].ravel().tolist()) - {-1}) for own in sample.questions])
        if abs(found - mean) < 0.01:
            low = high = slope
            break
        low, high = (slope, high) if found < mean else (low, slope)
    return (sample.weighing.size_shift + around + (low if mean == 1 else high) * sizes).tolist()
