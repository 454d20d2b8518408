import json

import pytest

import dpl
from dpl.data.documents import Marked
from dpl.errors import DplError
from dpl.runs.evaluation import evaluate_file, set_scores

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
    [
        ([], [], (1, 1, 1)),
        ([0], [], (0, 0, 0)),
        ([], [0], (0, 0, 0)),
        ([0, 0], [0, 1], (1, 1 / 2, 2 / 3)),
        ([0, 5], Marked([0], unseen=[5]), (1, 1, 1)),
        ([5], Marked([0], unseen=[5]), (0, 0, 0)),
        ([2], Marked([0, 1, 2], alternatives=[[0, 1], [2]]), (1, 1, 1)),
        ([0, 2], Marked([0, 1, 2], alternatives=[[0, 1], [2]]), (1 / 2, 1, 2 / 3)),
    ],
)
def test_set_scores(predicted, gold, scores):
    assert set_scores(predicted, gold) == pytest.approx(scores)


def test_scores_are_averaged_over_the_questions_with_both_label_and_gold(tmp_path):
    expected = {
        "f1": 250 / 3,
        "precision": 100,
        "recall": 75,
        "exact": 50,
        "questions": 2,
        "missing": 1,
        "given": 0,
    }
    path = write(
        tmp_path / "labels.jsonl", {}, {"question_id": "b", "evidence": []}, {"question_id": "unlabelled"}
    )
    assert evaluate_file(path, GOLD) == pytest.approx(expected)


def test_gold_may_be_another_labels_file(tmp_path):
    assert (
        evaluate_file(write(tmp_path / "a", {}), write(tmp_path / "b", {"evidence": [0, 1]}))["recall"] == 50
    )
    for ours, theirs in [
        ({"question": "Who?"}, {"question": "Why?"}),
        ({"question": "Who?", "answer": ["Ada"]}, {"answer": "Bo"}),
        ({"probabilities": [1, 0]}, {"probabilities": [1, 0, 0]}),
        ({"sentences": ["One."]}, {"candidates": {"0": "Two."}}),
        ({"sentences": ["One."]}, {"sentences": ["Two."]}),
    ]:
        with pytest.raises(DplError, match="differ"):
            evaluate_file(write(tmp_path / "a", ours), write(tmp_path / "b", theirs))


def test_labels_as_a_spreadsheet_saves_them(tmp_path):
    (tmp_path / "labels").write_text(
        'Document ID;Question ID;Evidence;Sentences\nd;c;[2.0];["Zoe\u0308."]', "utf-8"
    )
    assert evaluate_file(tmp_path / "labels", GOLD | {"sentences": ["One.", "Two.", "Zoë."]})["f1"] == 100


def test_the_language_is_the_runs():
    asked = {"question": "Wann war es kalt?", "answer": "im 19. Jahrhundert", "evidence": [0]}
    gold = [{"text": "Im 19. Jahrhundert war es kalt. Dann nicht.", "questions": [asked]}]
    assert dpl.denoise(dpl.load(gold, language="de"), preset="fast").evaluate(gold)["precision"] == 100


def test_a_run_is_scored_only_where_it_had_an_answer_and_no_gold():
    questions = [question | {"answer": "One"} for question in QUESTIONS]
    questions[2]["answer"] = ""
    corpus = dpl.load(GOLD | {"questions": questions})
    run = dpl.denoise(corpus, preset="fast", gold={"a": [0, 1]})
    wider = [GOLD | {"questions": [*questions, {"id": "new", "question": "And?", "evidence": [0]}]}]
    counts = ("questions", "given", "missing")
    assert [run.evaluate(wider)[name] for name in counts] == [1, 1, 2]
    assert run.evaluate(corpus.gold) == run.evaluate(corpus) == run.evaluate()
    assert [run.evaluate()[name] for name in counts] == [1, 1, 1] and run.errors().scored == 1


def test_alternatives_in_a_file_of_gold_reach_the_score(run):
    label = run.labels[0]
    other = next(i for i in range(len(label.probabilities)) if i not in label.evidence)
    line = label.key._asdict() | {"gold_alternatives": [[other], list(label.evidence)]}
    assert run.evaluate([line])["exact"] == 100


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([{"sentences": ["Uno."]}], "line 1: the sentences of document 'd' differ"),
        ([{"spans": [[0, 9]]}], "differ"),
        ([{"evidence": [3]}], "out of range"),
        ([{"question": "b?"}], "the questions differ"),
        ([{"evidence": [-1]}], "out of range"),
        ([{"evidence": None}], "no question in common"),
        ([{}, {}], "line 2: question 'a' already has a label"),
        ([{"document_id": "other"}], "no question in common"),
    ],
)
def test_labels_that_do_not_fit_are_refused(tmp_path, lines, message):
    with pytest.raises(DplError, match=message):
        evaluate_file(write(tmp_path / "labels.jsonl", *lines), GOLD)
