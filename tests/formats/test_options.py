import pytest

from dpl import DplError, load

OPTIONS = ["a cart", "a barge", "a sled"]
ROW = {"context": "Snow fell. A barge came.", "question": "What came?"}


def asked(source, **options):
    return next(load(source, **options).questions())[1]


@pytest.mark.parametrize(
    "answer", ["B", "b", "(B)", "b)", "B.", " [B] ", "Option B", "B. a barge", "A Barge"]
)
def test_a_letter_however_written_is_its_option(answer):
    assert asked([ROW | {"options": OPTIONS, "answer": answer}]).answers == ("a barge",)


@pytest.mark.parametrize("answer", ["A, C", "a and c", "AC", ["A", "C"]])
@pytest.mark.parametrize("name", ["answer", "answers"])
def test_several_letters_are_the_parts_of_an_answer(name, answer):
    assert asked([ROW | {"options": OPTIONS, name: answer}]).answers == ("a cart", "a sled")


@pytest.mark.parametrize(
    "given",
    [
        {"options": dict(zip("ABC", OPTIONS, strict=True)), "answer": "B"},
        {"choices": {"label": ["1", "2", "3"], "text": OPTIONS}, "answerKey": "2"},
        {
            "choices": [{"label": label, "text": o} for label, o in zip("CAB", OPTIONS, strict=True)],
            "answer": "A",
        },
        {"question": "What came? (A) a cart (B) a barge or (C) a sled", "answer": "B"},
    ],
)
def test_options_with_labels_of_their_own(given):
    question = asked([ROW | given])
    assert (question.answers, question.options) == (("a barge",), tuple(OPTIONS))


@pytest.mark.parametrize(
    "names", ["A,B,C,D", "option_a,option_b,option_c,option_d", "Choice 1,Choice 2,Choice 3,Choice 4"]
)
@pytest.mark.parametrize("answer", ["answer", "Correct", "label"])
def test_a_column_for_each_option(write, names, answer):
    question = asked(
        write(f"context,question,{names},{answer}\nA barge came.,What?,a cart,,a barge,a sled,c\n")
    )
    assert (question.answers, question.options) == (("a barge",), tuple(OPTIONS))


def test_the_first_option_is_never_taken_for_the_answer(write):
    assert asked(write("context,question,A,B,which\nA barge came.,What?,a cart,a barge,B\n")).answers is None
    assert asked(write("context,q,a\nA barge came.,What?,a barge\n")).answers == ("a barge",)


def test_an_option_that_is_itself_a_letter_stays():
    assert asked([ROW | {"options": ["O", "A", "B"], "answer": "b"}]).answers == ("B",)


def test_a_letter_past_the_options_is_refused():
    with pytest.raises(DplError, match="not the letter of one of 3 options"):
        load([ROW | {"options": OPTIONS, "answer": "(E)"}])
