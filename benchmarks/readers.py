"""Do augmentation and the consistency losses help a reader? WIQA, QuaRel and HotpotQA, three seeds.

The sizes suit an hour on one core. docs/readers.md says how they differ from the paper's.
"""

import sys
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from dpl_readers import augment, consistency, train_reader
from dpl_readers.model.recipes import RECIPES

import dpl
from benchmarks.reader_runs import Ratio, cached, difference, level, only, sample
from benchmarks.statistics import print_table

SEEDS = (0, 1, 2)
TINY = {
    "encoder": "cross-encoder/ms-marco-TinyBERT-L2-v2",
    "learning_rate": 5e-4,
    "batch_size": 32,
    "warmup_steps": 10,
    "freeze_embeddings": True,
}
SHARED = {"dropout": False, "anneal_epochs": 1}


class Variant(NamedTuple):
    augmented: bool = False
    losses: bool = False
    synonyms: bool = False
    share: float = 1.0  # Of the training questions.


MAIN = {"plain": Variant(), "augmented": Variant(True), "augmented + losses": Variant(True, True)}
MORE = {
    **{f"20%: {name}": variant._replace(share=0.2) for name, variant in MAIN.items()},
    "synonyms": Variant(True, synonyms=True),
    "losses alone": Variant(losses=True),
}


@dataclass(frozen=True)
class Experiment:
    recipe: str
    training: dpl.Corpus
    test: dpl.Corpus  # With its pairs and triples.
    settings: Mapping[str, Any]
    variants: Mapping[str, Variant]
    # For a training corpus, or the test corpus, what the reader is given of each document.
    evidence: Callable[[dpl.Corpus], Any] = lambda corpus: None


def wiqa(data: Path, work: Path) -> Experiment:
    training = dpl.load(data / "wiqa/test.jsonl")
    test = _frozen(work, "wiqa", dpl.load(data / "wiqa/dev-1000.hf.jsonl"))

    def nothing(corpus: dpl.Corpus) -> dict[tuple[str, str], tuple[int, ...]]:
        """An encoder that can learn polarity is affordable only on the questions alone."""
        return dict.fromkeys(_keys(corpus), ())

    encoder = "sentence-transformers/paraphrase-MiniLM-L3-v2"
    settings = TINY | {"encoder": encoder, "learning_rate": 2e-4, "epochs": 2, "keep": 1}
    return Experiment("wiqa", training, test, settings, MAIN | MORE, nothing)


def quarel(data: Path, work: Path) -> Experiment:
    test = _frozen(work, "quarel", dpl.load(data / "quarel/dev.tsv"))
    return Experiment("quarel", dpl.load(data / "quarel/train.tsv"), test, TINY | {"epochs": 3}, MAIN)


def hotpotqa(data: Path, work: Path) -> Experiment:
    def comparisons(*names: str) -> dpl.Corpus:
        files = [dpl.load(data / "hotpotqa" / name) for name in names]  # They share a few questions.
        documents = {document.id: document for file in files for document in file.documents}
        corpus = dpl.Corpus(tuple(documents.values()), {k: v for file in files for k, v in file.gold.items()})
        return only(
            corpus, lambda _, q: q.meta["type"] == "comparison" and q.answers not in [("yes",), ("no",)]
        )

    training = comparisons("train-500.hf.json", "train-100.json")
    test = _frozen(work, "hotpotqa", comparisons("dev-a-300.hf.jsonl", "dev-b-300.hf.jsonl"))
    settings = {
        "encoder": "deepset/tinyroberta-squad2",
        "epochs": 2,
        "batch_size": 8,
        "freeze_embeddings": True,
    }
    return Experiment("hotpotqa", training, test, settings, MAIN, lambda corpus: corpus.gold)


EXPERIMENTS = {"WIQA": wiqa, "QuaRel": quarel, "HotpotQA": hotpotqa}


def main(data: Path, work: Path) -> None:
    for name, build in EXPERIMENTS.items():
        experiment = build(data, work)
        answers: dict[str, list[Any]] = {variant: [] for variant in experiment.variants}
        for seed in SEEDS:
            for variant, options in experiment.variants.items():
                result = cached(work, f"{name} {variant} {seed}", partial(_run, experiment, options, seed))
                answers[variant].append(result["answers"])
        _report(name, experiment, answers)


def _frozen(work: Path, name: str, corpus: dpl.Corpus) -> dpl.Corpus:
    """The evaluation pairs are written before any training, and never again."""
    path = work / "readers" / f"{name}-pairs.jsonl"
    if not path.is_file():
        augment(corpus).save(path)
    return dpl.load(path)


def _run(experiment: Experiment, variant: Variant, seed: int) -> dict[str, Any]:
    corpus = sample(experiment.training, round(variant.share * len(experiment.training)), seed)
    if variant.augmented or variant.losses:
        keep = experiment.settings.get("keep", RECIPES[experiment.recipe].keep) * variant.augmented
        corpus = augment(corpus, keep=keep, seed=seed, synonyms=variant.synonyms)
    settings = {**SHARED, **experiment.settings, "seed": seed}
    if not variant.losses:
        settings |= {"symmetric_weight": 0, "transitive_weight": 0}
    reader = train_reader(corpus, recipe=experiment.recipe, evidence=experiment.evidence(corpus), **settings)
    records = reader.answer(experiment.test, evidence=experiment.evidence(experiment.test))
    return {"answers": [record["answer"] for record in records], "training": reader.summary}


def _report(name: str, experiment: Experiment, answers: dict[str, list[Any]]) -> None:
    test = experiment.test
    if experiment.recipe != "hotpotqa":
        places = Counter(q.options.index((q.answers or ())[0]) for _, q in experiment.training.questions())
        answers["majority class"] = [[q.options[places.most_common(1)[0][0]] for _, q in test.questions()]]
    scored = {variant: [_ratios(test, given) for given in seeds] for variant, seeds in answers.items()}
    rows = []
    for variant, seeds in scored.items():
        score, v, both_right = zip(*seeds, strict=True)
        plain = list(zip(*scored["20%: plain" if variant.startswith("20%") else "plain"], strict=True))
        gains = (
            ["", ""] if variant.endswith("plain") else [difference(score, plain[0]), difference(v, plain[1])]
        )
        rows.append([variant, level(score), gains[0], level(v), gains[1], level(both_right, interval=False)])
    whole = consistency(dict(zip(_keys(test), answers["plain"][0], strict=True)), test)
    print_table(
        f"{name}: {len(experiment.training)} training and {whole.questions} dev questions, "
        f"{whole.symmetric.links} pairs, {whole.transitive.links} triples",
        ["Reader", whole.metric.capitalize(), "− plain", "v", "− plain", "Both right"],
        rows,
    )


def _ratios(test: dpl.Corpus, answers: list[Any]) -> tuple[Ratio, Ratio, Ratio]:
    """The score, v, and the share of pairs with both answers right, from each document's own."""
    predictions = dict(zip(_keys(test), answers, strict=True))
    counts = []
    for document in test.documents:
        one = dpl.Corpus((document,))
        result = consistency({key: predictions[key] for key in _keys(one)}, one)
        pairs, links = result.symmetric, result.overall
        right = pairs.all_right.value * pairs.links / 100 if pairs.all_right else 0
        score = result.score.value * result.questions / 100 if result.score else 0
        counts.append([(score, result.questions), (links.broken, links.links), (right, pairs.links)])
    ids = [document.id for document in test.documents]
    score, v, both_right = (Ratio(ids, *zip(*column, strict=True)) for column in zip(*counts, strict=True))
    return score, v, both_right


def _keys(corpus: dpl.Corpus) -> list[tuple[str, str]]:
    return [(document.id, question.id) for document, question in corpus.questions()]


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
