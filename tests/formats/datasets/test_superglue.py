import pandas as pd
import pytest

from dpl import load

TEXT = "Snow fell. A barge and a sled came."
OPTIONS = {"a cart": 0, "a barge": 1, "a sled": 1}


def rows(options=OPTIONS):
    """Two questions, whose rows are mixed."""
    return [
        {"paragraph": TEXT, "question": question, "answer": option, "label": label}
        | {"idx": {"paragraph": 4, "question": q, "answer": 3 * q + n}}
        for n, (option, label) in enumerate(options.items())
        for q, question in enumerate(["What came?", "What arrived?"])
    ]


def asked(corpus):
    return [(document.id, q.id, q.answers, q.options, q.meta) for document, q in corpus.questions()]


@pytest.mark.parametrize("layout", ["rows", "csv", "nested"])
def test_the_correct_options_are_the_answer(write, layout):
    answers = [{"text": option, "label": label} for option, label in OPTIONS.items()]
    questions = [{"question": text, "idx": q, "answers": answers} for q, text in enumerate(["What?", "Who?"])]
    content = {
        "rows": rows(),
        "csv": pd.DataFrame(rows()).rename(columns=str.title).to_csv(index=False),
        "nested": [{"idx": 4, "passage": {"text": TEXT, "questions": questions}}],
    }
    expected = [("4", id, ("a barge", "a sled"), tuple(OPTIONS), {}) for id in "01"]
    assert asked(load(write(content[layout]))) == expected


def test_hidden_labels_leave_the_answer_unknown():
    assert [answers for _, _, answers, *_ in asked(load(rows(dict.fromkeys(OPTIONS, -1))))] == [None, None]


def test_a_table_with_a_label_of_its_own_stays_a_table():
    row = {"id": "q", "paragraph": TEXT, "question": "What?", "answer": "a cart", "label": 0}
    with pytest.warns(UserWarning, match="'label' was not used"):
        assert next(load([row]).questions())[1].answers == ("a cart",)
