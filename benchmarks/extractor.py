"""The extractor on MultiRC dev with no answers, trained on denoised, distant and gold labels of train."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import dpl
from benchmarks.baselines import distant_labels
from benchmarks.splits import report_set
from benchmarks.statistics import difference, f1_scores, level, print_table
from dpl.data.corpus import Corpus
from dpl.data.documents import Key
from dpl.stages.extracting import train_extractor
from dpl.stages.labelling import gold_label


def compare(train: Corpus, test: Corpus, preset: str) -> list[str]:
    run = dpl.denoise(train, preset=preset)

    def certain(sets: Mapping[Key, Sequence[int]]) -> list[dpl.Label]:
        return [gold_label(label.key, sets.get(label.key, ()), len(label.probabilities)) for label in run]

    denoised, distant, gold = (
        f1_scores(test, train_extractor(train, labels, run.settings).extract(test))
        for labels in (run.labels, certain(distant_labels(train)), certain(train.gold))
    )
    return [
        preset,
        level(test, denoised),
        difference(test, denoised, distant),
        difference(test, denoised, gold),
    ]


def main(data: Path, work: Path) -> None:
    train, dev = dpl.load(data / "multirc/train.json"), report_set(data, "multirc")
    header = ["Preset", "F1, trained on denoised labels", "Minus distant labels", "Minus gold"]
    print_table("Extracting with no answers", header, [compare(train, dev, p) for p in ("fast", "default")])
