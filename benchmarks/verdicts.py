"""How well each preset tells supported statements from the others, and finds contradictions."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

import dpl
from benchmarks.accuracy import PRESETS
from benchmarks.results import kept
from benchmarks.splits import SUPPORT, Verdicts, first, support_set
from benchmarks.statistics import print_table

BEST_STATEMENTS = 400  # About as many of each set, since `best` takes two seconds a statement.
HEADER = [
    "AUROC",
    "Calibration error",
    "Supported, called contradicted",
    "Contradictions: precision",
    "Recall",
]


def paired(labels: Iterable[dpl.Label], gold: Verdicts) -> dict[str, list]:
    """A claim that dpl splits is supported if all of its statements are, and contradicted if one is."""
    found = []
    for label in labels:
        whole = len(label.statements) != len(gold[label.key])
        groups = [label.statements] if whole else [[statement] for statement in label.statements]
        truths = [min(gold[label.key], key="supported".__eq__)] if whole else gold[label.key]
        for group, truth in zip(groups, truths, strict=True):
            is_contradicted = any(statement.support == "contradicted" for statement in group)
            found.append((min(statement.probability for statement in group), is_contradicted, truth))
    return dict(
        zip(("probability", "contradicted", "gold"), map(list, zip(*found, strict=True)), strict=True)
    )


def scores(found: Mapping[str, list]) -> list[str]:
    probability, called, gold = (np.array(found[name]) for name in ("probability", "contradicted", "gold"))
    supported, contradicted = gold == "supported", gold == "contradicted"
    error = np.abs(np.bincount((probability * 9.999).astype(int), probability - supported)).sum() / len(gold)
    hits = (called & contradicted).sum()
    found_contradictions = [
        f"{hits / max(of.sum(), 1):.2f}" * bool(contradicted.any()) for of in (called, contradicted)
    ]
    auroc = roc_auc_score(supported, probability)
    return [f"{auroc:.3f}", f"{error:.2f}", f"{called[supported].mean():.1%}", *found_contradictions]


def measure(data: Path, name: str, preset: str) -> dict[str, list]:
    corpus, gold = support_set(data, name, "report")
    if preset == "best":
        corpus = first(corpus, BEST_STATEMENTS * len(gold) // sum(map(len, gold.values())))
    return paired(dpl.denoise(corpus, preset=preset).labels, gold)


def main(data: Path, work: Path) -> None:
    rows = [
        [
            preset,
            name,
            *scores(kept(work / "verdicts" / f"{name}, {preset}.json", partial(measure, data, name, preset))),
        ]
        for preset in (*PRESETS, "best")
        for name in SUPPORT
    ]
    print_table("Verdicts", ["Preset", "Set", *HEADER], rows)
