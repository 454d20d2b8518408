"""Every preset and baseline on every report set, and how far the presets' confidence can be trusted."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

import dpl
from benchmarks.baselines import BASELINES
from benchmarks.results import kept
from benchmarks.splits import DOMAINS, READING, REPORT_SETS, first, report_set
from benchmarks.statistics import difference, f1_scores, print_table
from dpl.data.corpus import Corpus
from dpl.data.documents import Key

PRESETS = ("fast", "default")
BEST_QUESTIONS = 100  # Of each set, since `best` takes about a second a question.
RIVALS = ("word overlap", "reranker", "majority vote", "Snorkel")


def of_labels(corpus: Corpus, labels: Sequence[dpl.Label], candidates: Mapping[Key, Sequence[int]]) -> dict:
    """For each question."""

    def recall(key: Key) -> float:
        golds = getattr(corpus.gold[key], "alternatives", ()) or [corpus.gold[key]]
        return max(100 * float(np.isin(gold, candidates[key]).mean()) if gold else 100 for gold in golds)

    return {
        "f1": f1_scores(corpus, labels).tolist(),
        "confidence": [100 * label.confidence for label in labels],
        "flagged": [100 * (label.flag == "unsupported") for label in labels],
        "recall": [recall(label.key) for label in labels if label.key in candidates],
    }


def measure(data: Path, name: str, method: str) -> dict:
    corpus = report_set(data, name)
    if method == "best":
        corpus = first(corpus, BEST_QUESTIONS)
    if method in BASELINES:
        return {"f1": BASELINES[method](corpus).tolist()}
    run = dpl.denoise(corpus, preset=method)
    return of_labels(corpus, run.labels, run.candidates)


def measured(data: Path, work: Path, name: str, method: str) -> dict[str, np.ndarray]:
    found = kept(work / "accuracy" / f"{name}, {method}.json", partial(measure, data, name, method))
    return {measure: np.array(values) for measure, values in found.items()}


def with_mean(rows: Mapping[str, Sequence[float]]) -> list[list[str]]:
    """The eight domains, their mean, and then the other sets."""
    mean = {"**Mean of the eight**": np.mean([rows[name] for name in DOMAINS], 0)}
    ordered = {name: rows[name] for name in DOMAINS} | mean | {n: rows[n] for n in READING if n in rows}
    return [[name, *(f"{value:.1f}" for value in values)] for name, values in ordered.items()]


def doubt(found: Mapping[str, np.ndarray]) -> list[float]:
    f1, confidence = found["f1"], found["confidence"]
    rest, surer = np.array_split(f1[np.argsort(confidence, kind="stable")], 2)
    gap = abs(confidence.mean() - f1.mean())
    return [
        confidence.mean(),
        gap,
        surer.mean(),
        rest.mean(),
        found["recall"].mean(),
        found["flagged"].mean(),
    ]


DOUBT = [
    "Mean confidence",
    "Gap to F1",
    "F1, surer half",
    "F1, other half",
    "Gold among candidates",
    "Flagged",
]


def main(data: Path, work: Path) -> None:
    methods = (*PRESETS, *RIVALS)
    found = {method: {name: measured(data, work, name, method) for name in REPORT_SETS} for method in methods}
    rows = with_mean({name: [found[method][name]["f1"].mean() for method in methods] for name in REPORT_SETS})
    for row in rows:
        if (name := row[0]) in REPORT_SETS:
            f1 = (found[method][name]["f1"] for method in ("default", "word overlap"))
            row.append(difference(report_set(data, name), *f1))
    print_table("Evidence F1", ["Set", *methods, "`default` minus word overlap"], rows)
    for preset in PRESETS:
        rows = with_mean({name: doubt(own) for name, own in found[preset].items()})
        print_table(f"The confidence of `{preset}`", ["Set", *DOUBT], rows)
    best = {name: measured(data, work, name, "best")["f1"] for name in REPORT_SETS}
    rows = with_mean(
        {n: [*(found[p][n]["f1"][: len(f1)].mean() for p in PRESETS), f1.mean()] for n, f1 in best.items()}
    )
    print_table(f"The first {BEST_QUESTIONS} questions or so", ["Set", *PRESETS, "best"], rows)
    published = [
        [m, f"{measured(data, work, 'multirc', m)['f1'].mean():.1f}"]
        for m in ("paper", "distant supervision")
    ]
    print_table("As published, on MultiRC", ["Method", "F1"], published)
