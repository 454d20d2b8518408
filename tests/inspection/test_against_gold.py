import pytest

import dpl
from dpl.data.documents import Marked
from dpl.runs.evaluation import set_scores


def test_precision_and_recall_on_a_case_small_enough_to_count():
    question = {"id": "q", "question": "What is red?", "answer": "fox", "evidence": [0, 1, 2]}
    sentences = ["A red fox.", "A grey fox.", "An owl.", "A red hen.", "A very old grey hen."]
    extra = [
        dpl.keywords("red", name="red"),
        dpl.keywords("old", name="old", vote=dpl.NOT_EVIDENCE),
        dpl.keywords("whale", name="whale"),
        dpl.labeling_function(name="brevity", kind="score")(lambda x: -len(x.sentence.text)),
    ]
    run = dpl.denoise([{"sentences": sentences, "questions": [question]}], preset="fast", extra=extra)
    scores = run.function_scores()
    assert list(scores.loc["red", ["votes", "precision", "recall"]]) == [2, 1 / 2, 1 / 3]
    assert list(scores.loc["old", ["votes", "precision_against", "recall_against"]]) == [0, 1, 1 / 2]
    assert list(scores.loc["brevity", ["precision", "recall", "auc"]]) == [1, 1 / 3, 4.5 / 6]
    assert scores.loc["whale", ["precision", "recall"]].isna().all()
    ranked = list(scores.index)
    assert ranked.index("brevity") < ranked.index("red") < ranked.index("whale")


def test_errors_are_the_worst_first(sample_run):
    f1 = sorted(set_scores(sample_run[key].evidence, gold)[2] for key, gold in dpl.sample().gold.items())
    errors = sample_run.errors(count=3)
    assert list(errors.questions.f1) == f1[:3]
    assert errors.wrong == sum(score < 1 for score in f1)
    assert errors.questions.question[0] in str(errors)


def test_sentences_that_nobody_saw_count_neither_for_nor_against(sample_run):
    label = sample_run["q1"]
    other = next(i for i in range(len(label.probabilities)) if i not in label.evidence)
    rest = set(range(len(label.probabilities))) - {other}
    scores = sample_run.function_scores({"q1": Marked([other], unseen=rest)})
    assert (scores.votes + scores.votes_against).max() == 1
    assert "unchecked" in str(sample_run.errors({"q1": Marked([other], unseen=rest)}))
    assert (
        sample_run.errors(
            {"q1": Marked([other, *label.evidence], alternatives=[[other], label.evidence])}
        ).wrong
        == 0
    )


def test_a_loaded_run_needs_gold_to_be_given(sample_run, tmp_path):
    sample_run.save(tmp_path / "run")
    loaded = dpl.load_run(tmp_path / "run")
    with pytest.raises(dpl.DplError, match="Pass gold="):
        loaded.function_scores()
    assert loaded.function_scores(dpl.sample()).equals(sample_run.function_scores())
    assert loaded.errors(tmp_path / "run" / "labels.jsonl").wrong == 0


def test_gold_may_be_empty_or_for_a_question_with_no_answer(awkward_run):
    gold = {"007": [], "empty": [0]}
    assert (awkward_run.errors(gold).wrong, awkward_run.errors(gold).scored) == (1, 1)
    assert awkward_run.function_scores(gold).recall.isna().all()
    with pytest.raises(dpl.DplError, match="no function voted"):
        awkward_run.function_scores({"empty": [0]})
