import json
import random

import pytest
from sklearn.metrics import roc_auc_score

import dpl
from dpl.data.documents import Key, Marked
from dpl.data.labels import Statement
from dpl.runs.evaluation import evaluate_file
from dpl.runs.verdict_scores import verdict_scores

KETTLE = "The kettle holds 2 litres. Its handle is oak. The guarantee lasts 5 years. The lid opens by hand."
ROWS = [
    {"id": id, "context": KETTLE, "question": "What is known?", "answer": answer, "gold_support": support}
    for id, answer, support in [
        ("true", "The kettle holds 2 litres.", "supported"),
        ("false", "The guarantee lasts 8 years.", "Contradicted"),
        ("disputed", "The lid opens by hand.", "partial"),
    ]
]


def test_the_auroc_is_scikit_learns():
    chance = random.Random(0)
    truth, chances = [chance.random() < 0.5 for _ in range(60)], [chance.randrange(9) / 8 for _ in range(60)]
    statements = {Key("d", str(n)): [Statement("s", (), "supported", p)] for n, p in enumerate(chances)}
    gold = {key: {"gold_support": is_true} for key, is_true in zip(statements, truth, strict=True)}
    assert verdict_scores(statements, gold)["verdict_auroc"] == pytest.approx(roc_auc_score(truth, chances))


def test_gold_may_cut_an_answer_in_other_places():
    own = [Statement("It rains.", (), "supported", 0.9), Statement("It is May.", (), "unsupported", 0.2)]

    def accuracy(text):
        gold = {"gold_statements": [{"text": text, "support": "supported"}]}
        return verdict_scores({Key("d", "q"): own}, {Key("d", "q"): gold})["verdict_accuracy"]

    assert list(map(accuracy, ["rains.", "It rains.  It is", "May"])) == [100, 0, 0]
    with pytest.raises(dpl.DplError, match="not in the answer"):
        accuracy("It snows.")


@pytest.mark.parametrize("name", ["labels.jsonl", "labels.csv", "labels.parquet"])
def test_a_run_and_its_exports_score_the_same_verdicts(tmp_path, name):
    run = dpl.denoise(ROWS, preset="fast")
    assert all(not question.meta for _, question in run.corpus.questions())
    scores = run.evaluate()
    assert (scores["supported"], scores["contradicted"], scores["verdicts"]) == (2, 1, 3)
    assert scores["verdict_accuracy"] == pytest.approx(200 / 3)
    run.export(tmp_path / name)
    assert evaluate_file(tmp_path / name, ROWS) == run.evaluate(ROWS) == scores


@pytest.mark.parametrize("name", ["labels.jsonl", "labels.csv", "labels.parquet"])
def test_labels_remember_the_gold_that_they_were_given(tmp_path, name):
    rows = [row | {"evidence": [number]} for row, number in zip(ROWS, (0, 2, 3), strict=True)]
    dpl.denoise(rows, preset="fast", gold={"true": Marked([0], unseen=[3])}).save(tmp_path / "run")
    run = dpl.load_run(tmp_path / "run")
    assert [(label.given_as_gold, label.unseen) for label in run] == [(True, (3,)), (False, ()), (False, ())]
    assert json.loads((tmp_path / "run/labels.jsonl").read_bytes().splitlines()[0])["gold_unseen"] == [3]
    run.export(tmp_path / name)
    scores = evaluate_file(tmp_path / name, rows)
    assert (scores["questions"], scores["given"], scores["verdicts"]) == (2, 1, 2)


def test_verdicts_that_are_given_as_gold_stay(tmp_path):
    given = [ROWS[1] | {"evidence": [2], "gold_support": "yes"}, ROWS[2] | {"evidence": [3]}]
    dpl.denoise(ROWS, preset="fast", gold=given).save(tmp_path / "run")
    assert [
        (label.statements[0].support, label.flag, label.verdicts_given)
        for label in dpl.load_run(tmp_path / "run")
    ] == [("supported", None, False), ("supported", None, True), ("unsupported", "unsupported", True)]
