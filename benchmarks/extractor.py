"""The extractor on MultiRC dev with no answers, trained on denoised, distant and gold labels of train."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import dpl
from benchmarks.baselines import distant_labels
from benchmarks.splits import report_set
from benchmarks.statistics import difference, f1_scores, level, print_table
from benchmarks.variants import with_questions
from dpl.data.corpus import Corpus
from dpl.data.documents import Key
from dpl.stages.extracting import train_extractor
from dpl.stages.statements import gold_label


def compare(train: Corpus, test: Corpus, run: dpl.Run) -> list[str]:
    def certain(sets: Mapping[Key, Sequence[int]]) -> list[dpl.Label]:
        return [gold_label(label.key, sets.get(label.key, ()), len(label.probabilities)) for label in run]

    denoised, distant, gold = (
        f1_scores(test, train_extractor(train, labels, run.settings).labels(test))
        for labels in (run.labels, certain(distant_labels(run.corpus)), certain(train.gold))
    )
    return [level(test, denoised), difference(test, denoised, distant), difference(test, denoised, gold)]


def main(data: Path, work: Path) -> None:
    train, dev = dpl.load(data / "multirc/train.json"), report_set(data, "multirc")
    bare, bare_dev = (with_questions(corpus, lambda _, q: replace(q, options=())) for corpus in (train, dev))
    run = dpl.denoise(train, preset="fast")
    rows = [
        ["The question and all options", *compare(train, dev, run)],
        ["The same extractor, with the question alone", *compare(train, bare_dev, run)],
        ["The question alone, in training too", *compare(bare, bare_dev, dpl.denoise(bare, preset="fast"))],
    ]
    header = ["It sees", "F1, trained on denoised labels", "Minus distant labels", "Minus gold"]
    print_table("Extracting with no answers", header, rows)
