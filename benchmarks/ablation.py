"""What `fast` loses without each family of functions or factors."""

from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np

import dpl
from benchmarks.results import kept
from benchmarks.splits import DOMAINS, first, report_set
from benchmarks.statistics import f1_scores, print_table
from dpl.functions.presets import CLASSIFIER, catalogue, presets

QUESTIONS = 200  # Of each corpus.


def families() -> dict[str, list[str]]:
    found = defaultdict(list)
    for name in presets()["fast"].priors:
        if name != CLASSIFIER:
            path = catalogue()[name].function.__module__.removeprefix("dpl_").replace(".", "/")
            found[f"`{path}.py`"].append(name)
            found["All factors"] += [name] * path.startswith("factors")
    return dict(sorted(found.items()))


def changes(data: Path, name: str) -> list[float]:
    corpus = first(report_set(data, name), QUESTIONS)
    whole, *without = (
        f1_scores(corpus, dpl.denoise(corpus, preset="fast", drop=names).labels).mean()
        for names in ([], *families().values())
    )
    return [f1 - whole for f1 in without]


def main(data: Path, work: Path) -> None:
    names = (*DOMAINS, "multirc", "hotpotqa-a")
    *domains, multirc, hotpotqa = (
        kept(work / "ablation" / f"{n}.json", partial(changes, data, n)) for n in names
    )
    rows = zip(families(), np.mean(domains, 0), multirc, hotpotqa, strict=True)
    print_table(
        "F1 change when `fast` goes without",
        ["Left out", "Mean of the eight", "MultiRC", "HotpotQA a"],
        [[family, *(f"{change:+.1f}" for change in own)] for family, *own in rows],
    )
