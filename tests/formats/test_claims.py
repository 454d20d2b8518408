import pytest

from dpl import DplError, load

TEXT = "The kiln cracked. It was mended in May."
CLAIMS = ["The kiln was mended.", "The kiln is new."]


@pytest.mark.parametrize("asked", [{}, {"question": ""}, {"question": None}, {"question": " "}])
@pytest.mark.parametrize("layout", ["native", "table"])
def test_an_answer_with_no_question_is_a_claim(asked, layout, tmp_path):
    claims = [asked | {"answer": claim} for claim in CLAIMS]
    records = (
        [{"text": TEXT, "questions": claims}] if layout == "native" else [c | {"text": TEXT} for c in claims]
    )
    corpus = load(records)
    assert [(q.text, q.answers) for _, q in corpus.questions()] == [("", (claim,)) for claim in CLAIMS]
    corpus.save(tmp_path / "saved.jsonl")
    assert load(tmp_path / "saved.jsonl").documents == corpus.documents


def test_the_id_of_a_claim_outlives_shuffling(write):
    rows = [f"{claim},{TEXT}\n" for claim in CLAIMS]
    forwards, backwards = (load(write("claim,context\n" + "".join(r))).order for r in (rows, rows[::-1]))
    assert forwards == backwards[::-1]


def test_a_question_under_another_name_is_not_dropped():
    row = {"Frage": "Was riss?", "answer": "the kiln", "text": TEXT}
    with pytest.raises(DplError, match="--column question=NAME"):
        load([row])
    assert next(load([row], columns={"question": ""}).questions())[1].text == ""


def test_a_claim_needs_an_answer():
    with pytest.raises(DplError, match="the question is empty"):
        load([{"question": "", "answer": " ", "text": TEXT}])
