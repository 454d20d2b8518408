import json

import pytest

from dpl.data.labels import Label
from dpl.errors import DplError
from dpl.formats import load
from dpl.runs.evaluation import evaluate, set_scores

QUESTIONS = [
    {"id": id, "question": f"{id}?", "evidence": evidence}
    for id, evidence in {"a": [0, 1], "b": [], "c": [2], "unlabelled": None}.items()
]
GOLD = {"id": "d", "sentences": ["One.", "Two.", "Three."], "questions": QUESTIONS}


def write(path, *fields):
    lines = ({"document_id": "d", "question_id": "a", "evidence": [0]} | extra for extra in fields)
    path.write_text("\n".join(map(json.dumps, lines)))
    return path


@pytest.mark.parametrize(
    ("predicted", "gold", "scores"),
    [([], [], (1, 1, 1)), ([0], [], (0, 0, 0)), ([], [0], (0, 0, 0)), ([0, 0], [0, 1], (1, 1 / 2, 2 / 3))],
)
def test_set_scores(predicted, gold, scores):
    assert set_scores(predicted, gold) == pytest.approx(scores)


def test_scores_are_averaged_over_the_questions_with_both_label_and_gold(tmp_path):
    expected = {"f1": 250 / 3, "precision": 100, "recall": 75, "exact": 50, "questions": 2, "missing": 1}
    path = write(
        tmp_path / "labels.jsonl", {}, {"question_id": "b", "evidence": []}, {"question_id": "unlabelled"}
    )
    labels = [Label("d", "a", (0,), (1, 0, 0), 1), Label("d", "b", (), (0, 0, 0), 1)]
    for source in (path, tmp_path, labels):
        assert evaluate(source, GOLD) == evaluate(source, load(GOLD)) == pytest.approx(expected)


def test_gold_may_be_another_labels_file(tmp_path):
    assert evaluate(write(tmp_path / "a", {}), write(tmp_path / "b", {"evidence": [0, 1]}))["recall"] == 50


def test_labels_as_a_spreadsheet_saves_them(tmp_path):
    (tmp_path / "labels").write_text(
        'Document ID;Question ID;Evidence;Sentences\nd;c;[2.0];["Zoe\u0308."]', "utf-8"
    )
    assert evaluate(tmp_path / "labels", GOLD | {"sentences": ["One.", "Two.", "Zoë."]})["f1"] == 100


def test_the_language_is_the_runs(tmp_path):
    gold = {"id": "d", "text": "Im 19. Jahrhundert war es kalt. Dann nicht.", "questions": QUESTIONS[:1]}
    labels = write(tmp_path / "labels.jsonl", {"probabilities": [1, 0]})
    (tmp_path / "run.json").write_text('{"settings": {"language": "de"}}')
    assert evaluate(labels, gold)["precision"] == 100
    with pytest.raises(DplError, match="differ"):
        evaluate(labels, gold, language="en")


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([{"sentences": ["Uno."]}], "line 1: the sentences of document 'd' differ"),
        ([{"spans": [[0, 9]]}], "differ"),
        ([{"evidence": [3]}], "differ"),
        ([{"evidence": [-1]}], "indices from 0"),
        ([{"evidence": None}], "`evidence` is missing"),
        ([{}, {}], "line 2: question 'a' already has a label"),
        ([{"document_id": "other"}], "no question in common"),
    ],
)
def test_labels_that_do_not_fit_are_refused(tmp_path, lines, message):
    with pytest.raises(DplError, match=message):
        evaluate(write(tmp_path / "labels.jsonl", *lines), GOLD)
