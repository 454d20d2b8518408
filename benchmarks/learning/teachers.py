"""What gold and a user's rules teach a run, and how much of that reaches new questions."""

import random
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

import dpl
from benchmarks import splits
from benchmarks.learning.contract_rules import CONTRACT_RULES
from benchmarks.results import kept
from benchmarks.statistics import f1_scores, print_table
from dpl.data.corpus import Corpus
from dpl.data.documents import Key
from dpl.functions.decorators import Signal

GOLD = (0, 50, 400)


def taught(corpus: Corpus, count: int, extra: Sequence[Signal] = ()) -> dpl.Run:
    keys = random.Random(0).sample(sorted(corpus.gold), min(count, len(corpus.gold)))
    return dpl.denoise(
        corpus, preset="fast", extra=extra, gold={key: corpus.gold[key] for key in keys} or None
    )


def with_gold(data: Path, name: str) -> list[float]:
    tune, report = splits.tune_set(data, name), splits.report_set(data, name)
    return [f1_scores(report, taught(tune, count).apply(report).labels).mean() for count in GOLD]


def with_rules(data: Path) -> dict[str, float]:
    tune, report = splits.tune_set(data, "contractnli"), splits.report_set(data, "contractnli")
    run = taught(tune, 0, CONTRACT_RULES)
    found = {
        "`apply`, with no rule": taught(tune, 0).apply(report).labels,
        "`apply`, with the rules": run.apply(report).labels,
        "`apply`, with the rules and 400 gold questions": taught(tune, 400, CONTRACT_RULES)
        .apply(report)
        .labels,
    }
    scores = {name: f1_scores(report, labels).mean() for name, labels in found.items()}
    for name, extra in (("from the labels alone", ()), ("given the rules", CONTRACT_RULES)):
        records = run.extract(report, extra=extra)
        chosen = {Key(r["document_id"], r["question_id"]): r["evidence"] for r in records}
        scores[f"`extract`, {name}"] = f1_scores(report, chosen).mean()
    return scores


def main(data: Path, work: Path) -> None:
    found = {n: kept(work / "teachers" / f"{n}.json", partial(with_gold, data, n)) for n in splits.DOMAINS}
    found["**Mean**"] = np.mean(list(found.values()), 0)
    rows = [[n, f"{none:.1f}", *(f"{f1 - none:+.1f}" for f1 in some)] for n, (none, *some) in found.items()]
    print_table("Gold on the tuning file", ["Set", "F1 without", "50 questions", "Up to 400"], rows)
    rules = kept(work / "teachers" / "rules.json", partial(with_rules, data))
    print_table(
        "Ten keyword rules for contracts", ["Labels", "F1"], [[n, f"{f:.1f}"] for n, f in rules.items()]
    )
