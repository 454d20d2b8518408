"""Whole commands against their peers, from an empty cache."""

import shutil
from pathlib import Path

import dpl
from benchmarks import timing
from benchmarks.statistics import print_table
from dpl.functions.batches import count_questions

INPUTS = {
    "MultiRC train": ["multirc/train.json"],
    "HotpotQA dev": ["hotpotqa/dev-a-300.hf.jsonl", "hotpotqa/dev-b-300.hf.jsonl"],
}
# The reranker needs 25 minutes for everything, so it gets every tenth document, and is scaled up.
EVERY = 10


def reranker_seconds(inputs: list[Path], cache: Path) -> float:
    documents = list(dpl.load(*inputs).documents)
    steps = (len(documents), EVERY, 1)
    few, some, every = (sum(len(d.sentences) * count_questions([d]) for d in documents[::n]) for n in steps)
    start, part = (timing.python("-m", "benchmarks.reranking", n, *inputs, cache=cache) for n in steps[:2])
    return start.seconds + (part.seconds - start.seconds) * (every - few) / (some - few)


def main(data: Path, work: Path) -> None:
    rows = []
    for name, files in INPUTS.items():
        inputs, seconds = [data / file for file in files], {}
        for preset in ("fast", "default"):
            cache = work / f"{name}, {preset} cache"
            shutil.rmtree(cache, ignore_errors=True)
            options = ["--preset", preset, "--out", work / f"{name}, {preset} run", "--overwrite"]
            seconds[preset] = timing.python("-m", "dpl", "denoise", *inputs, *options, cache=cache).seconds
        reranker = reranker_seconds(inputs, cache)
        ratios = reranker / seconds["fast"], reranker / seconds["default"]
        rows.append([name, *(f"{value:.1f}" for value in (*seconds.values(), reranker, *ratios))])
    header = ["Input", "`fast`", "`default`", "Reranker", "Reranker ÷ `fast`", "Reranker ÷ `default`"]
    print_table("Whole commands, in CPU seconds", header, rows)
