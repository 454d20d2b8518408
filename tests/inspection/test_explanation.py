import re

import numpy as np
import pytest

import dpl


def test_a_share_is_the_weighted_lift_over_an_average_set_of_candidates(sample_run):
    for label in (label for label in sample_run if label.evidence):
        explanation = sample_run.explain(label.key)
        votes = sample_run.votes["opens_text"].xs(label.question_id, level="question_id").to_numpy()
        on_evidence = votes[list(label.evidence)]
        lift = on_evidence.sum() - len(label.evidence) * votes[sample_run.candidates[label.key]].mean()
        weight = sample_run.weights.weight["opens_text"]
        assert explanation.shares["opens_text"] == pytest.approx(weight * lift, abs=1e-4)
        assert np.array_equal(explanation.votes.loc["opens_text"], on_evidence)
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
