"""The head that a corpus gets, and the questions that are left out."""

import pytest
from dpl_readers import augment, train_reader
from dpl_readers.model.recipes import ENCODERS, Recipe
from dpl_readers.training.defaults import new_head

import dpl


def head_for(rows, **settings):
    return new_head(dpl.load(rows), Recipe(**settings))


def test_a_question_turned_round_is_not_read_beside_its_original():
    asked = "Which surface has more friction (A) ice (B) gravel"
    corpus = augment(
        dpl.load([{"question": text, "answer_index": 1} for text in (asked, f"Ola pulls a sled. {asked}")])
    )
    head = new_head(corpus, Recipe())
    passages = [head.example(*pair, [0]).passage.text for pair in corpus.questions()]
    assert sorted(passages) == ["", "", "Ola pulls a sled.", "Ola pulls a sled."]


@pytest.mark.parametrize(
    ("odd", "count"),
    [("", "unanswered"), (None, "unanswered"), ([], "unanswered"), (["red", "hill"], "unusable")],
)
def test_one_odd_answer_is_left_out_and_counted(tiny, odd, count):
    rows = [
        {
            "context": f"The boat {n} is red.",
            "question": "What colour?",
            "options": ["red", ("tent", "hill")[n % 2]],
            "answer": "red",
        }
        for n in range(12)
    ]
    rows[1]["answer"] = odd
    reader = train_reader(rows, epochs=1, held_out=0, **tiny)
    assert (reader.head.name, reader.summary["trained_on"], reader.summary[count]) == ("choice", 11, 1)


@pytest.mark.parametrize("answers", [(2, 3, 4), ("oak", "elm"), ("yes", "no", "oak")])
def test_a_few_answers_that_the_text_states_are_still_spans(answers):
    rows = [
        {"context": f"Farm f{n} has {a} trees.", "question": "What?", "answer": a}
        for n in range(10)
        for a in answers
    ]
    assert head_for(rows).name == "span"


@pytest.mark.parametrize(
    ("answers", "labels"),
    [(("Yes", "yes", "yes", "NO", "no.", "no", "no"), ("no", "yes")), ((1, 2, 5), ("1", "2", "5"))],
)
def test_other_answers_are_classes_whatever_their_case(answers, labels):
    rows = [
        {"context": f"No, farm f{n} is small.", "question": f"So {i}?", "answer": a}
        for n in range(4)
        for i, a in enumerate(answers)
    ]
    head = head_for(rows)
    assert (head.name, head.labels) == ("classification", labels)
    assert {head.correct(*pair) for pair in dpl.load(rows).questions()} == {(label,) for label in labels}


def test_labels_may_be_spelt_otherwise_in_each_question(tiny):
    spellings = [["Yes", "No"], ["no", "yes"]] * 4
    rows = [
        {"context": f"Boat {n}.", "question": "Red?", "options": o, "answer": o[n % 2]}
        for n, o in enumerate(spellings)
    ]
    reader = train_reader(rows, epochs=10, held_out=0, **tiny)
    assert reader.head.name == "classification"
    assert [record["answer"] for record in reader.answer(rows)] == ["Yes", "yes"] * 4


def test_the_encoders_suit_the_head():
    plain = {"context": "Ada met Bo in Ayr.", "question": "Where did they meet?", "answer": "Ayr"}
    comparing = plain | {"question": "Who is older, Ada or Bo?", "answer": "Bo"}
    inference, spans = ENCODERS["small"]
    recipes = [
        head_for(rows, encoder="small").recipe
        for rows in ([plain], [plain, comparing], [plain | {"options": ["Ayr", "Bo"]}])
    ]
    assert [(r.encoder, r.comparison_encoder) for r in recipes] == [
        (spans, None),
        (spans, inference),
        (inference, None),
    ]
    assert head_for([plain, comparing], encoder="mine").comparer is None


@pytest.mark.parametrize(("empty", "labels", "taught"), [(1, (), None), (6, ("",), ("",))])
def test_many_empty_answers_teach_a_span_head_to_abstain_and_a_few_are_blanks(empty, labels, taught):
    rows = [
        {"context": f"Ada has f{n}.", "question": "What?", "answer": f"f{n}" * (n >= empty)}
        for n in range(20)
    ]
    head = head_for(rows)
    assert (head.labels, head.correct(*next(dpl.load(rows).questions()))) == (labels, taught)
