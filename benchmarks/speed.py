"""Whole commands against their peers, from an empty cache; and inference against pgmpy."""

import shutil
import time
from pathlib import Path

import numpy as np
import torch

import dpl
from benchmarks import timing
from benchmarks.splits import report_set, subset
from benchmarks.statistics import print_table
from dpl.functions.batches import count_questions
from dpl.graph.inference import infer
from dpl.inspection.pgmpy import network
from dpl.pipeline import labeller_for

INPUTS = {
    "MultiRC train": ["multirc/train.json"],
    "HotpotQA dev": ["hotpotqa/dev-a-300.hf.jsonl", "hotpotqa/dev-b-300.hf.jsonl"],
}
# The reranker needs half an hour for everything, so it gets every tenth document, and is scaled up.
EVERY = 10


def reranker_seconds(inputs: list[Path], cache: Path) -> float:
    documents = list(dpl.load(*inputs).documents)
    steps = (len(documents), EVERY, 1)
    few, some, every = (sum(len(d.sentences) * count_questions([d]) for d in documents[::n]) for n in steps)
    start, part = (
        timing.python("-m", "benchmarks.peers", "reranker", n, *inputs, cache=cache) for n in steps[:2]
    )
    return start.seconds + (part.seconds - start.seconds) * (every - few) / (some - few)


def report_commands(data: Path, work: Path) -> None:
    rows = []
    for name, files in INPUTS.items():
        inputs, seconds = [data / file for file in files], {}
        for preset in ("fast", "default"):
            cache = work / f"{name}, {preset} cache"
            shutil.rmtree(cache, ignore_errors=True)
            options = ["--preset", preset, "--out", work / f"{name}, {preset} run", "--overwrite"]
            seconds[preset] = timing.python("-m", "dpl", "denoise", *inputs, *options, cache=cache).seconds
        reranker = reranker_seconds(inputs, cache)
        snorkel = timing.python("-m", "benchmarks.peers", "snorkel", 1, *inputs, cache=cache).seconds
        ratios = reranker / seconds["default"], reranker / seconds["fast"], snorkel / seconds["fast"]
        rows.append([name, *(f"{value:.1f}" for value in (*seconds.values(), reranker, snorkel, *ratios))])
    header = ["Input", "`fast`", "`default`", "Reranker", "Snorkel"]
    header += ["Reranker ÷ `default`", "Reranker ÷ `fast`", "Snorkel ÷ `fast`"]
    print_table("Whole commands, in CPU seconds", header, rows)


def report_inference(data: Path) -> None:
    """pgmpy gets the factors' values ready made, and only its queries are timed."""
    from pgmpy.inference import VariableElimination

    rows = []
    for name, documents in (("multirc", 8), ("hotpotqa-a", 80)):
        whole = report_set(data, name)
        corpus = subset(whole, whole.documents[:documents])
        labeller = labeller_for(dpl.denoise(corpus, preset="fast"), corpus, ())
        weights, multipliers = labeller.weights, labeller.multipliers
        building = inferring = theirs = gap = 0.0
        for batch in labeller.survey.batches("Inference"):
            labeller.graph(batch)  # It analyses the words, as the labeling functions do in a run.
            started = time.process_time()
            graph = labeller.graph(batch)
            built = time.process_time()
            marginals = infer(graph, weights, multipliers).marginals
            building += built - started
            inferring += time.process_time() - built
            for q, key in enumerate(graph.keys):
                model = network(graph.only(torch.arange(len(graph.keys)) == q), weights, multipliers, [0.0])
                names = [f"{key.question_id}/{i}" for i in graph.candidates[q, graph.present[q]].tolist()]
                started = time.process_time()
                solver = VariableElimination(model)
                found = np.array([solver.query([name], show_progress=False).values for name in names])
                theirs += time.process_time() - started
                gap = max(gap, np.abs(found[:, 1] / found.sum(1) - marginals[q, : len(names)].numpy()).max())
        times = [f"{1000 * seconds / len(corpus):.3f}" for seconds in (building, inferring, theirs)]
        ratios = [f"{theirs / seconds:.0f}" for seconds in (building + inferring, inferring)]
        rows.append([name, len(corpus), *times, *ratios, f"{gap:.0e}"])
    header = ["Set", "Questions", "Factor values", "Inference", "pgmpy", "pgmpy ÷ both", "pgmpy ÷ inference"]
    header += ["Largest difference"]
    print_table("Marginals of every candidate, in CPU milliseconds a question", header, rows)


def main(data: Path, work: Path) -> None:
    report_commands(data, work)
    report_inference(data)
