import pytest
from pgmpy.inference import VariableElimination

import dpl

TEXT = (
    "The mill opened in 1850. Lightning struck the mill. It burned in 1911. Rye grows there now. Few visit."
)
QUESTIONS = [
    {"id": "when", "question": "When did the mill burn?", "answer": "1911"},
    {"id": "why", "question": "Why did the mill burn?", "answer": "lightning"},
    {"id": "stray", "question": "Which senator vetoed the tariff?", "answer": "Old Governor Bram Quill"},
]


@dpl.labeling_function(weight=1.5)
def has_a_digit(x):
    return any(map(str.isdigit, x.sentence.text)) or None


def marginals(network, key, sentences):
    inference = VariableElimination(network)
    factors = (inference.query([f"{key.question_id}/{i}"], show_progress=False) for i in sentences)
    return [factor.values[1] / factor.values.sum() for factor in factors]


def test_marginals_are_the_runs_probabilities(tmp_path):
    records = [{"id": "d", "text": TEXT, "questions": QUESTIONS}]
    dpl.denoise(records, preset="fast", extra=[has_a_digit]).save(tmp_path)
    run = dpl.load_run(tmp_path)
    with pytest.raises(dpl.DplError, match="has_a_digit"):
        run.to_pgmpy("d")
    network = run.to_pgmpy("d", extra=[has_a_digit])
    assert network.check_model()
    for label in run:
        found = marginals(network, label.key, range(len(label.probabilities)))
        assert found == pytest.approx(label.probabilities, abs=2e-4)
    assert any(0.1 < probability < 0.9 for label in run for probability in label.probabilities)


def test_coupled_questions_are_joined_and_mean_field_is_close():
    records = [{"id": "d", "text": TEXT, "questions": QUESTIONS[:2]}]
    run = dpl.denoise(records, preset="fast", extra=["limited_overlap"], priors={"limited_overlap": 1.0})
    network = run.to_pgmpy("d")
    assert network.has_edge("when", "why")
    for label in run:
        found = marginals(network, label.key, range(len(label.probabilities)))
        assert found == pytest.approx(label.probabilities, abs=0.05)


def test_an_unknown_document(sample_run):
    with pytest.raises(dpl.DplError, match="no document 'absent'"):
        sample_run.to_pgmpy("absent")
