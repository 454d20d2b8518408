"""Every preset and baseline on every report set, each in a process of its own, for its time and memory."""

import json
import multiprocessing
import resource
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.splits import REPORT_SETS, report_set
from benchmarks.statistics import difference, f1_scores, level, print_table

PRESETS = ("fast", "default", "best", "paper")
BASELINES = ("word overlap", "reranker", "majority vote", "Snorkel", "distant supervision")


def measure(data: Path, name: str, method: str, result: Path) -> None:
    started = time.perf_counter()
    import dpl
    from benchmarks import baselines

    corpus = report_set(data, name)
    if method in PRESETS:
        f1 = f1_scores(corpus, dpl.denoise(corpus, preset=method).labels)
    else:
        f1 = baselines.BASELINES[method](corpus)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    result.write_text(
        json.dumps({"f1": f1.tolist(), "seconds": time.perf_counter() - started, "megabytes": megabytes})
    )


def main(data: Path, work: Path, methods: Sequence[str] = PRESETS + BASELINES) -> None:
    """Results already in `work` are kept. Later methods find what earlier ones put in the cache."""
    for name in REPORT_SETS:
        results = {}
        for method in methods:
            if method == "paper" and name != "multirc":
                continue
            result = work / f"{name}, {method}.json"
            if not result.exists():
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                    process.submit(measure, data, name, method, result).result()
            results[method] = json.loads(result.read_text())
        corpus, f1 = report_set(data, name), {method: np.array(r["f1"]) for method, r in results.items()}
        rows = [
            [
                method,
                level(corpus, f1[method]),
                difference(corpus, f1["default"], f1[method])
                if "default" in f1 and method != "default"
                else "",
                f"{result['seconds']:.0f}",
                f"{result['megabytes']:.0f}",
            ]
            for method, result in results.items()
        ]
        print_table(
            f"{name}, {len(corpus)} questions",
            ["Method", "F1", "`default` minus it", "Seconds", "Peak MB"],
            rows,
        )
