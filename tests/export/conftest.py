import pytest

from dpl.data.labels import Label
from dpl.formats import load

MILL = ["Zoë built the mill.", "", "The mill was built of stone.", "Zoë also built a barn."]
RIVER = ["=1+1 is carved on the mill.", "Who built the mill is a common question."]


@pytest.fixture
def corpus():
    paragraphs = [{"id": "mill", "title": "Mill", "sentences": MILL}, {"id": "river", "sentences": RIVER}]
    questions = [
        {"id": "007", "question": "Who built the mill?", "answer": "Zoë"},
        {"id": "5-10", "question": "@What is carved?", "answer": "=1+1"},
        {"id": "none", "question": "Why?", "answer": ""},
    ]
    field = {
        "id": "e",
        "text": "Rye grows by the mill.",
        "questions": [{"id": "007", "question": "What grows?"}],
    }
    return load({"id": "d", "paragraphs": paragraphs, "questions": questions}, field)


@pytest.fixture
def labels():
    return [
        Label("d", "007", (0,), (0.9, 0.0, 0.02, 0.01, 0.01, 0.4), 0.9),
        Label("d", "5-10", (2, 4), (0.01, 0.0, 0.6, 0.01, 0.8, 0.01), 0.6),
        Label("d", "none", (), (0.0,) * 6, 0.0, "no_answer"),
        Label("e", "007", (0,), (1.0,), 1.0),
    ]
