"""What the two reader benchmarks share: results that outlive an interruption, and intervals for ratios."""

import random
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import dpl
from benchmarks.results import kept
from benchmarks.statistics import RESAMPLES


def cached(work: Path, name: str, compute: Callable[[], Any]) -> Any:
    """Delete `work/readers/NAME.json` to compute it again."""

    def timed() -> dict[str, Any]:
        started = time.process_time()
        result = compute()
        seconds = round(time.process_time() - started)
        print(f"{name}: {seconds} s", file=sys.stderr, flush=True)
        return {"result": result, "cpu_seconds": seconds}

    return kept(work / "readers" / f"{name}.json", timed)["result"]


def sample(corpus: dpl.Corpus, count: int, seed: int = 0) -> dpl.Corpus:
    keys = [(document.id, question.id) for document, question in corpus.questions()]
    chosen = set(random.Random(seed).sample(keys, min(count, len(keys))))
    return only(corpus, lambda document, question: (document.id, question.id) in chosen)


def only(corpus: dpl.Corpus, wanted: Callable[[dpl.Document, dpl.Question], bool]) -> dpl.Corpus:
    documents = (
        replace(d, questions=tuple(q for q in d.questions if wanted(d, q))) for d in corpus.documents
    )
    return dpl.Corpus(tuple(d for d in documents if d.questions), corpus.gold)


class Ratio:
    """A percentage, as what each group of questions adds above and below the line."""

    def __init__(self, groups: Sequence[str], above: Sequence[float], below: Sequence[float]) -> None:
        index = np.unique(groups, return_inverse=True)[1]
        top, bottom = np.bincount(index, above), np.bincount(index, below)
        # Ratios over the same groups get the same draws, so that their differences are paired.
        drawn = np.random.default_rng(0).integers(len(top), size=(RESAMPLES, len(top)))
        self.value = 100 * top.sum() / bottom.sum()
        self.resampled = 100 * top[drawn].sum(1) / bottom[drawn].sum(1)


def mean(seeds: Sequence[Ratio]) -> float:
    return float(np.mean([ratio.value for ratio in seeds]))


def level(seeds: Sequence[Ratio], *, interval: bool = True) -> str:
    """The mean, the standard deviation over seeds, and a 95% interval over groups."""
    spread = f" ± {np.std([ratio.value for ratio in seeds], ddof=1):.1f}" if len(seeds) > 1 else ""
    low, high = np.quantile(_resampled(seeds), [0.025, 0.975])
    return f"{mean(seeds):.1f}{spread}" + f" ({low:.1f} to {high:.1f})" * interval


def difference(seeds: Sequence[Ratio], reference: Sequence[Ratio]) -> str:
    low, high = np.quantile(_resampled(seeds) - _resampled(reference), [0.025, 0.975])
    return f"{mean(seeds) - mean(reference):+.1f} ({low:+.1f} to {high:+.1f})"


def _resampled(seeds: Sequence[Ratio]) -> np.ndarray:
    return np.mean([ratio.resampled for ratio in seeds], axis=0)
