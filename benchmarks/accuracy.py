"""Every preset and baseline on every report set, each in a process of its own, for its time and memory."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

import dpl
from benchmarks import timing
from benchmarks.baselines import BASELINES
from benchmarks.results import kept
from benchmarks.splits import REPORT_SETS, report_set
from benchmarks.statistics import difference, f1_scores, level, print_table

METHODS = ("fast", "default", "best", "paper", *BASELINES)


def score(data: str, name: str, method: str, result: str) -> None:
    corpus = report_set(Path(data), name)
    if method in BASELINES:
        f1 = BASELINES[method](corpus)
    else:
        f1 = f1_scores(corpus, dpl.denoise(corpus, preset=method).labels)
    Path(result).write_text(json.dumps({"f1": f1.tolist()}))


def measured(data: Path, work: Path, name: str, method: str) -> dict:
    result = work / f"{name}, {method}.json"

    def measure() -> dict:
        partial = result.with_suffix(".partial")
        cost = timing.python("-m", "benchmarks.accuracy", data, name, method, partial, cache=work / "cache")
        return json.loads(partial.read_text()) | cost._asdict()

    return kept(result, measure)


def main(data: Path, work: Path, methods: Sequence[str] = METHODS) -> None:
    """Results already in `work` are kept. Later methods find what earlier ones put in the cache."""
    for name in REPORT_SETS:
        results = {m: measured(data, work, name, m) for m in methods if m != "paper" or name == "multirc"}
        corpus, f1 = report_set(data, name), {method: np.array(r["f1"]) for method, r in results.items()}
        rows = [
            [
                method,
                level(corpus, f1[method]),
                difference(corpus, f1["default"], f1[method]) if method != "default" else "",
                f"{result['seconds']:.0f}",
                f"{result['megabytes']:.0f}",
            ]
            for method, result in results.items()
        ]
        header = ["Method", "F1", "`default` minus it", "CPU seconds", "Peak MB"]
        print_table(f"{name}, {len(corpus)} questions", header, rows)


if __name__ == "__main__":
    score(*sys.argv[1:])
