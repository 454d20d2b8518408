import pytest

import dpl


def test_added_removed_and_moved_weights_and_changed_evidence(sample_run):
    extra, priors = [dpl.keywords("the")], {"opens_text": 9}
    after = dpl.denoise(dpl.sample(), preset="fast", extra=extra, drop=["window"], priors=priors, rounds=0)
    comparison = sample_run.compare(after)
    changes = comparison.weights.change
    assert list(changes[["keywords_the", "window", "opens_text"]]) == ["added", "removed", "moved"]
    assert comparison.weights.after["opens_text"] == 9
    expected = {a.question_id for a, b in zip(sample_run, after, strict=True) if a.evidence != b.evidence}
    assert set(comparison.questions.question_id) == expected != set()
    for row in comparison.questions.itertuples():
        assert set(row.before) - set(row.lost) | set(row.gained) == set(after[row.question_id].evidence)
    assert f"Evidence changed for {len(expected)} of {len(after)} questions" in str(comparison)


def test_a_run_does_not_differ_from_itself(sample_run):
    comparison = sample_run.compare(sample_run)
    assert comparison.weights.empty and comparison.questions.empty
    assert comparison.compared == len(sample_run)


def test_the_same_ids_on_other_sentences_are_not_compared():
    def run_on(*sentences):
        question = {"id": "q", "question": "What do otters eat?", "answer": "urchins"}
        return dpl.denoise([{"id": "d", "sentences": sentences, "questions": [question]}], preset="fast")

    comparison = run_on("Otters eat urchins.", "Kelp grows.").compare(
        run_on("Kelp grows.", "Otters eat urchins.")
    )
    assert comparison.compared == 0 and comparison.questions.empty
    assert "1 only in the first run, and 1 only in the second" in str(comparison)


def test_a_folder_is_not_a_run(sample_run):
    with pytest.raises(dpl.DplError, match="load_run"):
        sample_run.compare("runs/a")
