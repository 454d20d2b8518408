"""The extractor on MultiRC dev with no answers, trained on denoised, distant and gold labels of train."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import dpl
from benchmarks.baselines import distant_labels
from benchmarks.splits import report_set
from benchmarks.statistics import difference, f1_scores, level, print_table
from benchmarks.variants import with_questions
from dpl.data.documents import Key
from dpl.stages.extracting import train_extractor
from dpl.stages.statements import gold_label


def main(data: Path, work: Path) -> None:
    train, dev = dpl.load(data / "multirc/train.json"), report_set(data, "multirc")
    run = dpl.denoise(train, preset="fast")

    def certain(sets: Mapping[Key, Sequence[int]]) -> list[dpl.Label]:
        return [gold_label(label.key, sets.get(label.key, ()), len(label.probabilities)) for label in run]

    extractors = [
        train_extractor(train, labels, run.settings)
        for labels in (run.labels, certain(distant_labels(run.corpus)), certain(train.gold))
    ]
    bare, rows = with_questions(dev, lambda _, question: replace(question, options=())), []
    for name, test in (("The question and all options", dev), ("The question alone", bare)):
        denoised, *others = (f1_scores(test, extractor.labels(test)) for extractor in extractors)
        rows.append([name, level(test, denoised), *(difference(test, denoised, other) for other in others)])
    header = ["It sees", "F1, trained on denoised labels", "Minus distant labels", "Minus gold"]
    print_table("Extracting with no answers", header, rows)
