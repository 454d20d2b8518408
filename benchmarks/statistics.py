"""Per-question F1, and bootstrap intervals."""

from collections.abc import Mapping, Sequence

import numpy as np

from dpl.data.corpus import Corpus
from dpl.data.documents import Key
from dpl.data.labels import Label
from dpl.runs.evaluation import set_scores

RESAMPLES = 2000


def f1_scores(corpus: Corpus, chosen: Mapping[Key, Sequence[int]] | Sequence[Label]) -> np.ndarray:
    """From 0 to 100 for every question, in input order. One with nothing chosen counts too."""
    sets = chosen if isinstance(chosen, Mapping) else {label.key: label.evidence for label in chosen}
    keys = [Key(document.id, question.id) for document, question in corpus.questions()]
    return np.array([100 * best_f1(sets.get(key, ()), corpus.gold[key]) for key in keys])


def best_f1(chosen: Sequence[int], gold: tuple[int, ...]) -> float:
    return max(set_scores(chosen, one)[2] for one in getattr(gold, "alternatives", ()) or [gold])


def interval(corpus: Corpus, values: np.ndarray) -> tuple[float, float]:
    """A 95% interval for the mean. Documents are resampled whole, since their questions are alike."""
    document = np.unique([d.id for d, _ in corpus.questions()], return_inverse=True)[1]
    totals, counts = np.bincount(document, values), np.bincount(document)
    drawn = np.random.default_rng(0).integers(len(counts), size=(RESAMPLES, len(counts)))
    low, high = np.quantile(totals[drawn].sum(1) / counts[drawn].sum(1), [0.025, 0.975])
    return float(low), float(high)


def level(corpus: Corpus, values: np.ndarray) -> str:
    low, high = interval(corpus, values)
    return f"{values.mean():.1f} ({low:.1f} to {high:.1f})"


def difference(corpus: Corpus, values: np.ndarray, reference: np.ndarray) -> str:
    """Paired: both are resampled on the same documents."""
    low, high = interval(corpus, values - reference)
    return f"{(values - reference).mean():+.1f} ({low:+.1f} to {high:+.1f})"


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    lines = [header, ["---"] * len(header), *rows]
    print(f"\n## {title}\n", *(f"| {' | '.join(map(str, line))} |" for line in lines), sep="\n", flush=True)
