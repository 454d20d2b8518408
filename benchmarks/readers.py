"""The default reader on QuaRel, WIQA and HotpotQA, beside a plain one and one that is only augmented.

On a CPU it runs one seed, in about eight hours. On a GPU it runs three, and the paper's recipes too.
`python -m benchmarks.readers DATA WORK QuaRel` runs one data set.
"""

import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from dpl_readers import augment, consistency, train_reader
from dpl_readers.logic.links import by_key

import dpl
from benchmarks.reader_runs import Ratio, cached, level, only, sample
from benchmarks.statistics import print_table

NO_LOSSES = {"symmetric_weight": 0, "transitive_weight": 0, "agreement_weight": 0, "comparison_encoder": ""}
VARIANTS = {"plain": NO_LOSSES | {"augment": False}, "augmented": NO_LOSSES, "default": {}}


@dataclass(frozen=True)
class Experiment:
    paper_recipe: str
    training: dpl.Corpus
    test: dpl.Corpus  # With its pairs and triples.
    gives_gold: bool = False  # Whether the reader is given the gold sentences, and not whole documents.


def quarel(data: Path, share: float = 1) -> Experiment:
    training = dpl.load(data / "quarel/train.tsv")
    return Experiment(
        "quarel", sample(training, round(share * len(training))), augment(dpl.load(data / "quarel/test.tsv"))
    )


def wiqa(data: Path, share: float = 1) -> Experiment:
    training = dpl.load(data / "wiqa/test.jsonl")
    test = augment(dpl.load(data / "wiqa/dev-1000.hf.jsonl"))
    return Experiment("wiqa", sample(training, round(share * len(training))), test)


def hotpotqa(data: Path) -> Experiment:
    def comparisons(*names: str) -> dpl.Corpus:
        files = [dpl.load(data / "hotpotqa" / name) for name in names]  # They share a few questions.
        documents = {document.id: document for file in files for document in file.documents}
        corpus = dpl.Corpus(tuple(documents.values()), {k: v for file in files for k, v in file.gold.items()})
        return only(
            corpus, lambda _, q: q.meta["type"] == "comparison" and q.answers not in [("yes",), ("no",)]
        )

    test = augment(comparisons("dev-a-300.hf.jsonl", "dev-b-300.hf.jsonl"))
    return Experiment("hotpotqa", comparisons("train-500.hf.json", "train-100.json"), test, gives_gold=True)


EXPERIMENTS = {
    "QuaRel": quarel,
    "QuaRel-fifth": partial(quarel, share=0.2),
    "WIQA": wiqa,
    "WIQA-third": partial(wiqa, share=1 / 3),
    "HotpotQA": hotpotqa,
}


def main(data: Path, work: Path, *names: str) -> None:
    on_gpu = torch.cuda.is_available()
    for name in names or EXPERIMENTS:
        experiment, variants = EXPERIMENTS[name](data), dict(VARIANTS)
        if name == "QuaRel":
            variants = {"default, --encoder small": {"encoder": "small"}} | variants
        if on_gpu:
            paper = {"recipe": experiment.paper_recipe}
            variants |= {f"paper's recipe, {n}": paper | settings for n, settings in VARIANTS.items()}
        results = {
            variant: [
                cached(work, f"{name} {variant} {seed}", partial(_run, experiment, settings | {"seed": seed}))
                for seed in range(3 if on_gpu else 1)
            ]
            for variant, settings in reversed(variants.items())
        }
        _report(name, experiment, {variant: results[variant] for variant in variants})


def _run(experiment: Experiment, settings: Mapping[str, Any]) -> dict[str, Any]:
    def evidence(corpus: dpl.Corpus) -> Any:
        return corpus.gold if experiment.gives_gold else None

    started = time.process_time()
    reader = train_reader(experiment.training, evidence=evidence(experiment.training), **settings)
    minutes = (time.process_time() - started) / 60
    records = reader.answer(experiment.test, evidence=evidence(experiment.test))
    answers = {field: [record[field] for record in records] for field in ("answer_alone", "answer")}
    return {**answers, "minutes": minutes, "training": reader.summary}


def _report(name: str, experiment: Experiment, results: Mapping[str, list[dict[str, Any]]]) -> None:
    test, rows = experiment.test, []
    for variant, seeds in results.items():
        alone, joint = (
            [_ratios(test, seed[field]) for seed in seeds] for field in ("answer_alone", "answer")
        )
        cells = [level(column) for ratios in (alone, joint) for column in zip(*ratios, strict=True)]
        rows.append([variant, *cells, f"{seeds[0]['minutes']:.0f}"])
    whole = consistency(dict(zip(by_key(test), results["plain"][0]["answer"], strict=True)), test)
    metric = whole.metric[0].upper() + whole.metric[1:]
    print_table(
        f"{name}: {len(experiment.training)} training and {whole.questions} test questions, "
        f"{whole.symmetric.links} pairs, {whole.transitive.links} triples",
        ["Reader", metric, "v", f"{metric}, joint", "v, joint", "CPU minutes to train"],
        rows,
    )


def _ratios(test: dpl.Corpus, answers: list[Any]) -> tuple[Ratio, Ratio]:
    """The score and v, from each document's own."""
    predictions, counts = dict(zip(by_key(test), answers, strict=True)), []
    for document in test.documents:
        one = dpl.Corpus((document,))
        result = consistency({key: predictions[key] for key in by_key(one)}, one)
        score = result.score.value * result.questions / 100 if result.score else 0
        counts.append([(score, result.questions), (result.overall.broken, result.overall.links)])
    ids = [document.id for document in test.documents]
    score, v = (Ratio(ids, *zip(*column, strict=True)) for column in zip(*counts, strict=True))
    return score, v


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:])
