"""What `fast` scores on a corpus when its numbers were fitted without that corpus, and one or two others."""

import functools
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import accuracy, verdicts
from benchmarks.calibration.presets import UNSEEN_GROUPS, Calibrator
from benchmarks.results import kept
from benchmarks.splits import DOMAINS, SUPPORT, report_set, support_set
from benchmarks.statistics import print_table
from dpl.data.corpus import Corpus
from dpl.data.fitted import Model
from dpl.data.settings import Settings
from dpl.functions.batches import answered
from dpl.functions.presets import line_up
from dpl.stages.labelling import Labelled, Labeller
from dpl.stages.resuming import Passes


def labelled(corpus: Corpus, model: Model) -> Labelled:
    settings = Settings("fast", corpus.language)
    return Labeller(settings, line_up(settings), model).label(Passes(answered(corpus.documents), settings))


def main(data: Path, work: Path) -> None:
    calibrator = functools.cache(lambda: Calibrator(data))

    @functools.cache
    def fitted_without(group: tuple[str, ...]) -> Model:
        model = calibrator().evidence_model(group)
        return replace(model, calibration=model.calibration | calibrator().by_words(group))

    def without(name: str) -> Model:
        return fitted_without(next((group for group in UNSEEN_GROUPS if name in group), (name,)))

    def evidence(name: str) -> dict:
        found = labelled(corpus := report_set(data, name), without(name))
        return accuracy.of_labels(corpus, list(found.each(corpus)), found.candidates)

    def support(name: str) -> dict:
        corpus, gold = support_set(data, name, "report")
        return verdicts.paired(labelled(corpus, without(name)).each(corpus), gold)

    rows = {}
    for name in (*DOMAINS, "multirc"):
        found = kept(work / "unseen" / f"{name}.json", functools.partial(evidence, name))
        rows[name] = [np.mean(found["f1"]), *accuracy.doubt({n: np.array(v) for n, v in found.items()})]
    print_table("With the corpus left out", ["Set", "F1", *accuracy.DOUBT], accuracy.with_mean(rows))
    judged = {n: kept(work / "unseen" / f"{n} verdicts.json", functools.partial(support, n)) for n in SUPPORT}
    print_table(
        "Its verdicts", ["Set", *verdicts.HEADER], [[n, *verdicts.scores(f)] for n, f in judged.items()]
    )
