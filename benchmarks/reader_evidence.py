"""Does a reader on denoised evidence do as well as one on whole passages? MultiRC and DREAM, one seed."""

import sys
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from dpl_readers import train_reader
from dpl_readers.model.evidence import choose_sentences

import dpl
from benchmarks.reader_runs import Ratio, cached, difference, level, sample
from benchmarks.statistics import print_table


class Plan(NamedTuple):
    folder: str
    metric: str
    trained_on: int  # Questions.
    scored_on: int
    batch_size: int


PLANS = {
    "DREAM": Plan("dream", "Accuracy", trained_on=150, scored_on=500, batch_size=8),
    "MultiRC": Plan("multirc", "F1 over options", trained_on=40, scored_on=110, batch_size=4),
}
DENOISED = 1200  # Training questions. The reader's are among them.
SETTINGS = {"encoder": "small", "epochs": 1, "held_out": 0, "warmup_steps": 2, "max_length": 512}
INPUTS = ("no passage", "distant evidence", "denoised evidence", "whole passage")


def main(data: Path, work: Path) -> None:
    for name, plan in PLANS.items():
        pool = sample(dpl.load(data / plan.folder / "train.json"), DENOISED)
        test = sample(dpl.load(data / plan.folder / "dev.json"), plan.scored_on)
        runs = cache(partial(_runs, pool))
        results = {
            given: cached(work, f"{name} {given}", partial(_measure, given, plan, pool, test, runs))
            for given in INPUTS
        }
        scores = {given: [_score(test, result["answers"])] for given, result in results.items()}
        rows = [
            [
                given,
                level(scores[given]),
                difference(scores["denoised evidence"], scores[given]) if given != INPUTS[2] else "",
                f"{result['tokens'] / results['whole passage']['tokens']:.0%}",
            ]
            for given, result in results.items()
        ]
        gain = difference(scores["whole passage"], scores["no passage"])
        print_table(
            f"{name}: {plan.trained_on} training and {len(test)} dev questions, "
            f"{results['denoised evidence']['min_sentences']} sentences or more; whole − none {gain}",
            ["The reader is given", plan.metric, "Denoised − this", "Passage tokens"],
            rows,
        )


def _measure(given: str, plan: Plan, pool: dpl.Corpus, test: dpl.Corpus, runs: Any) -> dict[str, Any]:
    training = sample(pool, plan.trained_on)
    evidence, least = None, 1
    if given == "no passage":
        evidence = {(d.id, q.id): () for corpus in (training, test) for d, q in corpus.questions()}
    elif given != "whole passage":
        evidence, least = runs()[given], _most_within_half(training, runs()["denoised evidence"])
    reader = train_reader(
        training, evidence=evidence, batch_size=plan.batch_size, min_sentences=least, **SETTINGS
    )
    records = reader.answer(test, evidence=evidence, joint=False)
    tokens = sum(
        len(reader.head.network.tokenizer.tokenize(" ".join(r["sentences"]), verbose=False)) for r in records
    )
    return {"answers": [record["answer"] for record in records], "tokens": tokens, "min_sentences": least}


def _runs(pool: dpl.Corpus) -> dict[str, dpl.Run]:
    """Two runs whose extractors differ only in the labels that they learn from."""
    run = dpl.denoise(pool, preset="fast")
    distant = dpl.denoise(
        pool, preset="fast", drop=list(run.weights.index), extra=["distant_supervision"], rounds=0
    )
    return {"denoised evidence": run, "distant evidence": distant}


def _most_within_half(training: dpl.Corpus, run: dpl.Run) -> int:
    """The largest `min_sentences` that keeps the training questions' evidence within half of their text."""
    documents = {(d.id, q.id): d for d, q in training.questions()}
    half = sum(len(document.text) for document in documents.values()) / 2
    for least in range(2, 20):
        chosen = choose_sentences(training, run, least)
        if sum(len(d.sentences[i].text) + 1 for key, d in documents.items() for i in chosen[key]) > half:
            break
    return least - 1


def _score(test: dpl.Corpus, answers: list[Any]) -> Ratio:
    """F1 over options. With one answer to each question, that is accuracy."""
    given = [{answer} if isinstance(answer, str) else set(answer) for answer in answers]
    pairs = [(mine, set(q.answers or ())) for mine, (_, q) in zip(given, test.questions(), strict=True)]
    groups = [document.id for document, _ in test.questions()]
    return Ratio(groups, [2 * len(a & b) for a, b in pairs], [len(a) + len(b) for a, b in pairs])


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
