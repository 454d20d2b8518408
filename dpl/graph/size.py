"""How many sentences a corpus's questions need."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import brentq

from dpl.data.settings import LARGEST_EVIDENCE
from dpl.graph.profile import Profile

# The second sentence's mean share is 0.08 to 0.10 on tuning corpora where one sentence is enough, and 0.28 to
# 0.35 where people marked 2.3. With bare yes/no answers the latter falls to 0.17.
SHARES, SIZES = (0.11, 0.2, 0.26), (1.0, 2.0, 2.3)
SPREAD = 0.24  # Of log sizes. It gives 72% twos and 24% threes at a mean of 2.3, as people marked them.
ESTIMATE_WORTH = 25  # How many gold questions count as much as the estimate.


def estimate_size(profiles: Sequence[Profile]) -> float:
    shares = [p.second_share for p in profiles if not np.isnan(p.second_share)]
    if not shares:
        return 1.0
    by_share = float(np.interp(np.mean(shares), SHARES, SIZES))
    # The share cannot tell two sentences from six. Long answers can.
    useful = float(np.mean([p.useful_sentences for p in profiles]))
    return round(min(useful if useful > 2.7 else by_share, LARGEST_EVIDENCE), 2)


def size_distribution(mean: float, gold_sizes: Sequence[int] = ()) -> np.ndarray:
    """The share of questions with 1, 2, … sentences, up to the largest size worth enumerating."""
    sizes = np.arange(1, LARGEST_EVIDENCE + 1)

    def log_normal(centre: float) -> np.ndarray:
        log_density = -((np.log(sizes) - centre) ** 2) / (2 * SPREAD**2)
        density = np.exp(log_density - log_density.max())
        return density / density.sum()

    mean = float(np.clip(mean, 1.01, LARGEST_EVIDENCE - 0.01))
    shares = log_normal(brentq(lambda centre: log_normal(centre) @ sizes - mean, -5, 10))
    seen = np.bincount([min(size, LARGEST_EVIDENCE) - 1 for size in gold_sizes if size], minlength=len(sizes))
    shares = (ESTIMATE_WORTH * shares + seen) / (ESTIMATE_WORTH + seen.sum())
    largest = max(4, int(np.searchsorted(shares.cumsum(), 0.98)) + 1)
    kept = np.maximum(shares[:largest], 1e-4)
    return kept / kept.sum()
