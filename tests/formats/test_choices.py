"""Where dpl picks, it says so; where it cannot, it stops; and what is hidden stays unknown."""

import pandas as pd
import pytest

from dpl import DplError, load
from dpl.cli import main
from dpl.formats import ChoiceWarning

pytestmark = pytest.mark.filterwarnings("ignore::dpl.formats.ChoiceWarning")

TEXT = "Snow fell. A barge came. It left."
ROW = {"question": "What came?", "answer": "a barge", "context": TEXT}


def asked(corpus):
    return next(corpus.questions())[1]


@pytest.mark.parametrize(
    ("field", "other"), [("answer", "ground_truth"), ("question", "prompt"), ("text", "passage")]
)
def test_a_pick_among_columns_is_said(field, other):
    rows = [ROW | {other: "Something else."}]
    with pytest.warns(ChoiceWarning, match=f"--column {field}={other}"):
        corpus = load(rows, language="en")
    assert len(corpus.choices) == 1 and corpus.choices[0] in repr(corpus)
    assert load(rows, language="en", columns={field: other}).choices == ()


def test_a_column_that_is_empty_or_the_same_is_no_choice():
    assert load([ROW | {"response": "a barge", "reference": None}], language="en").choices == ()


def test_a_list_of_answers_is_read_as_wordings_aloud():
    corpus = load([{"question": "What?", "answers": ["snow", "a barge"], "context": TEXT}], language="en")
    assert asked(corpus).aliases == ("a barge",) and "other wordings" in corpus.choices[0]


def test_the_summary_gives_every_choice(write, tmp_path, capsys):
    path = write([ROW | {"ground_truth": "a boat"}])
    assert main(["denoise", str(path), "--preset", "fast", "--out", str(tmp_path / "run")]) == 0
    assert "--column answer=ground_truth" in capsys.readouterr().out


def test_english_is_assumed_aloud():
    [choice] = load([ROW]).choices
    assert "English" in choice and "--language" in choice


def test_thai_asks_for_its_sentences():
    sentences = ["เรือแล่นมาถึงตอนเช้า", "ชาวบ้านออกมาต้อนรับ"]
    with pytest.raises(DplError, match="`sentences`"):
        load([ROW | {"context": " ".join(sentences)}], language="th")
    assert (
        len(load([ROW | {"sentences": sentences, "context": None}], language="th").documents[0].sentences)
        == 2
    )


@pytest.mark.parametrize(
    "content",
    [
        [{"user_input": "What came?", "reference": "a barge", "reference_contexts": [TEXT]}],
        [
            {
                "input": "What came?",
                "actual_output": "snow",
                "expected_output": "a barge",
                "context": None,
                "retrieval_context": [TEXT],
            }
        ],
        {"examples": [{"query": "What came?", "reference_answer": "a barge", "reference_contexts": [TEXT]}]},
    ],
    ids=["ragas", "deepeval", "llamaindex"],
)
def test_the_files_of_evaluation_tools(write, content):
    corpus = load(write(content))
    assert (corpus.documents[0].text, asked(corpus).text, asked(corpus).answers) == (
        TEXT,
        "What came?",
        ("a barge",),
    )


@pytest.mark.parametrize("cell", ["2,0", "1,00", "1,1"])
def test_gold_that_may_have_a_decimal_comma_is_refused(write, cell):
    with pytest.raises(DplError, match=r"row 2: .* is ambiguous"):
        load(write(f"question;answer;context;evidence\nWhat?;a barge;{TEXT};{cell}\n"))


@pytest.mark.parametrize("as_source", [lambda frame: frame, lambda frame: frame.to_dict("records")])
def test_what_pandas_read_from_csv_loads_as_the_file_does(tmp_path, as_source):
    answers = {"text": pd.array(["barge", "A barge"]).to_numpy(object), "answer_start": [13, 11]}
    row = {
        "id": "q",
        "question": "What came?",
        "context": TEXT,
        "answers": answers,
        "options": ["cart", "barge"],
    }
    pd.DataFrame([row]).to_csv(path := tmp_path / "rows.csv", index=False)
    corpus, expected = load(as_source(pd.read_csv(path))), load(path)
    assert asked(corpus).answers == ("barge",) and list(corpus.gold.values()) == [(1,)]
    assert corpus.documents == expected.documents


def test_an_answer_that_is_json_stays_text():
    frame = pd.DataFrame([ROW | {"answer": '{"kind": "barge"}'}])
    assert asked(load(frame)).answers == ('{"kind": "barge"}',)


def hotpot(id, answer, titles):
    facts = {"title": titles, "sent_id": [0] * len(titles)}
    context = {"title": ["Barge"], "sentences": [["It came."]]}
    return {"id": id, "question": "What?", "answer": answer, "supporting_facts": facts, "context": context}


def squad(id, *texts):
    answers = {"text": list(texts), "answer_start": [TEXT.index(text) for text in texts]}
    return {"id": id, "question": "What?", "context": TEXT, "answers": answers}


@pytest.mark.parametrize(
    ("rows", "gold"),
    [
        ([hotpot("a", None, []), hotpot("b", "it", ["Barge"])], {"b": (0,)}),
        ([hotpot("a", "it", [])], {}),
        ([hotpot("a", "it", []), hotpot("b", "it", ["Barge"])], {"a": (), "b": (0,)}),
        ([squad("a"), squad("b")], {}),
        ([squad("a"), squad("b", "barge"), squad("c", "")], {"a": (), "b": (1,)}),
        ([ROW | {"id": "a", "answer": None, "evidence": []}], {}),
        ([ROW | {"id": "a", "evidence": []}], {"a": ()}),
        (
            [{"context": TEXT, "qas": [{"id": "a", "question": "?", "answers": [], "is_impossible": False}]}],
            {},
        ),
        (
            [{"context": TEXT, "qas": [{"id": "a", "question": "?", "answers": [], "is_impossible": True}]}],
            {"a": ()},
        ),
    ],
)
def test_hidden_gold_is_not_no_evidence(rows, gold):
    assert {key.question_id: evidence for key, evidence in load(rows).gold.items()} == gold


def test_numbers_from_another_split_give_way_to_their_text():
    row = ROW | {"evidence": [0], "evidence_text": ["Snow fell. A barge came."]}
    corpus = load([row], language="en")
    assert list(corpus.gold.values()) == [(0, 1)] and "--column evidence_text=" in corpus.choices[0]
    assert list(load([row], columns={"evidence_text": ""}).gold.values()) == [(0,)]
    assert load([row | {"evidence": [1], "evidence_text": ["barge"]}], language="en").choices == ()
    with pytest.raises(DplError, match="name different sentences"):
        load([row | {"evidence": [0, 2]}])
