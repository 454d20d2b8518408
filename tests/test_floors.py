"""Floors of accuracy. Each is shown to fail without the family of functions or factors that it guards."""

from collections import defaultdict

import numpy as np
import pytest

import dpl
from dpl.functions.presets import CLASSIFIER, catalogue, presets

FAMILIES = defaultdict(list)
for name in presets()["default"].priors.keys() - {CLASSIFIER}:
    FAMILIES[catalogue()[name].function.__module__.removeprefix("dpl_")].append(name)

SAMPLE_FLOOR = 85
SEEN_ON_THE_SAMPLE = ["labeling_functions.overlap", "factors.coverage", "factors.links", "factors.order"]

TRIAL = [
    "Sleep is studied widely.",
    "We asked whether naps help recall in students.",
    "Sixty students took part.",
    "We found that naps help recall in students.",
]
STEPS = [
    "Unplug the lamp.",
    "Wait a minute.",
    "Dust the shade.",
    "Check the cord.",
    "Fit the bulb.",
    "Wait a minute.",
    "Close the lid.",
]
ENTRIES = [
    {
        "title": "Tarn Mill",
        "sentences": ["Tarn Mill stands on the Orla.", "It ground rye.", "It shut early."],
    },
    {"title": "Orla", "sentences": ["The Orla is a river.", "It starts in Fenwick.", "It is shallow."]},
    {"title": "Fenwick Fair", "sentences": ["Fenwick Fair is held in June.", "Sheep are sold."]},
    {"title": "Rye bread", "sentences": ["Rye bread is dark.", "It keeps well."]},
]
KITCHEN = [
    "The hall was painted in May.",
    "The physician examined the infant.",
    "The porter carried the luggage.",
    "The cook roasted a goose.",
]
GRAIN = [
    "The barge carried salt.",
    "Gulls circled overhead.",
    "The barge carried barley to the brewery, as it did in every week of that long and rainy autumn.",
    "Barley was dear.",
]
# For the other families: a question, the sentence that the family favours, and a floor for its probability.
CASES = {
    "labeling_functions.form": ({"sentences": TRIAL}, "Do naps help recall in students?", "yes", 3, 0.69),
    "labeling_functions.context": (
        {"sentences": STEPS},
        "What next?",
        "You fit the bulb first. Then you wait a minute.",
        5,
        0.62,
    ),
    "labeling_functions.entries": (
        {"paragraphs": ENTRIES},
        "Where does the river by Tarn Mill rise?",
        "Fenwick",
        3,
        0.8,
    ),
    "labeling_functions.meaning": ({"sentences": KITCHEN}, "Who did a doctor check?", "A baby", 1, 0.41),
    "factors.size": ({"sentences": GRAIN}, "What did the barge carry?", "barley", 2, 0.82),
}


def f1(**options):
    return dpl.denoise(dpl.sample(), **options).evaluate(dpl.sample())["f1"]


def test_every_family_has_a_floor():
    assert FAMILIES.keys() == {*SEEN_ON_THE_SAMPLE, *CASES}


@pytest.mark.parametrize("preset", ["fast", "default", "best"])
def test_the_sample(preset):
    assert f1(preset=preset) > SAMPLE_FLOOR


@pytest.mark.parametrize("family", SEEN_ON_THE_SAMPLE)
def test_the_sample_falls_through_its_floor_without(family):
    assert f1(preset="fast", drop=FAMILIES[family]) < SAMPLE_FLOOR


@pytest.mark.parametrize("family", CASES)
def test_a_case_needs(family):
    document, question, answer, sentence, floor = CASES[family]
    corpus = dpl.load([document | {"questions": [{"question": question, "answer": answer}]}], language="en")
    whole, without = (dpl.denoise(corpus, drop=drop).labels[0] for drop in ([], FAMILIES[family]))
    assert sentence in whole.evidence
    assert without.probabilities[sentence] < floor < whole.probabilities[sentence]


def test_paper_from_start_to_end(corpus, tmp_path, monkeypatch):
    monkeypatch.setenv("DPL_CONCEPTNET", str(tmp_path / "conceptnet.db"))
    (tmp_path / "triples.tsv").write_text("lighthouse\tHasA\tlamp\nstorm\tCauses\twreck\n")
    dpl.conceptnet.setup(tmp_path / "triples.tsv")
    dpl.denoise(corpus, preset="paper").save(tmp_path / "run")
    run = dpl.load_run(tmp_path / "run")
    assert run.evaluate(corpus)["f1"] > 82
    assert not np.allclose(run.weights.weight, run.weights.prior) and run.weights.weight[CLASSIFIER] > 0
    assert run.apply(corpus).labels == run.labels
