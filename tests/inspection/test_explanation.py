import re

import numpy as np
import pytest

import dpl


def test_a_share_is_the_weighted_lift_over_an_average_set_of_candidates():
    first = dpl.labeling_function(name="first")(lambda x: x.sentence.index == 0 or None)
    sample_run = dpl.denoise(dpl.sample(), preset="fast", extra=[first], rounds=0)
    # Among more candidates, not every set is enumerated.
    few = (label for label in sample_run if len(label.probabilities) <= 10 and len(label.statements) == 1)
    for label in (label for label in few if 0 < len(label.evidence) < 3):
        explanation = sample_run.explain(label.key)
        votes = sample_run.votes["first"].xs(label.question_id, level="question_id").to_numpy()
        on_evidence = votes[list(label.evidence)]
        lift = on_evidence.sum() - len(label.evidence) * votes[sample_run.candidates[label.key]].mean()
        weight = sample_run.weights.weight["first"]
        assert explanation.shares["first"] == pytest.approx(weight * lift, abs=1e-4)
        assert np.array_equal(explanation.votes.loc["first"], on_evidence)
        assert explanation.score == pytest.approx(explanation.shares.sum())


def test_the_printed_shares_add_up_though_most_are_folded(wide_run):
    explanation = wide_run.explain("q")
    *shares, score = map(float, re.findall(r"(?m)^.*?  ([+-]\d+\.\d\d)\b", str(explanation)))
    assert len(shares) < 20 < len(explanation.shares)
    assert sum(shares) == pytest.approx(score, abs=0.005 * (len(shares) + 1))


def test_a_long_document_shows_only_the_relevant_parts(long_run):
    text = str(long_run.explain("key"))
    assert re.search(r"►\s+3210 .* The brass key", text)
    assert "Crate 3209 " in text and re.search(r"… [\d,]+ sentences", text)
    assert len(text.splitlines()) < 60


def test_questions_without_an_ordinary_label_say_why(awkward_run):
    assert "no answer" in str(awkward_run.explain("empty"))
    assert "Unsupported" in str(awkward_run.explain("stray"))
    assert awkward_run.explain("empty").score == awkward_run.explain("stray").score == 0
    for question, evidence in {"clamped": "1, 2", "clamped empty": "none", "clamped unanswered": "2"}.items():
        assert f"Evidence: {evidence}, given as gold" in " ".join(str(awkward_run.explain(question)).split())


def test_an_unknown_question_is_an_error(sample_run):
    with pytest.raises(dpl.DplError, match="no question 'nope'"):
        sample_run.explain("nope")


def test_the_statements_of_a_long_answer_are_shown_with_their_verdicts():
    row = {
        "context": "The mill burned in 1850. It was rebuilt in stone.",
        "id": "q",
        "question": "What happened?",
    }
    run = dpl.denoise([row | {"answer": "The mill burned in 1870. It was rebuilt in stone."}], preset="fast")
    text = str(run.explain("q"))
    assert re.search(r"contradicted .* The mill burned in 1870. +1870", text) and "supported" in text
