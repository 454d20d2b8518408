import pytest

import dpl

STORY = "A sled stops sooner on sand than on snow."
TEXT = f"{STORY} Which surface is rougher? (A) the sand, or (B) the snow."


def only(source):
    ((document, question),) = dpl.load(source).questions()
    return document.text, question.text, question.options, question.answers


def test_both_layouts_give_story_question_and_options(write):
    expected = (STORY, "Which surface is rougher?", ("the sand", "the snow"), ("the sand",))
    assert only(write({"id": "q", "question": TEXT, "answer_index": 0})) == expected
    assert only(write(f"Question\tLabel\n{TEXT}\t(A)\n")) == expected
    assert only(write(f'QUESTION;label\n\n"{TEXT}";a\n')) == expected


def test_the_answer_does_not_reach_meta():
    corpus = dpl.load([{"id": "q", "question": TEXT, "answer_index": 1, "source": "quiz"}])
    (question,) = corpus.documents[0].questions
    assert (question.id, question.answers, question.meta) == ("q", ("the snow",), {"source": "quiz"})


def test_the_question_begins_at_the_blank():
    story, question, _, answers = only([{"question": f"{STORY} The ___ is rough. Pick. (A) sand (B) snow"}])
    assert (story, question, answers) == (STORY, "The ___ is rough. Pick.", None)


def test_a_lone_sentence_is_story_and_question():
    story, question, options, _ = only([{"question": "Ice is (A) smoother (B) a door", "label": "A"}])
    assert (story, question, options) == ("Ice is", "Ice is", ("smoother", "a door"))


def test_a_row_with_a_passage_stays_a_table_row():
    assert only([{"question": TEXT, "context": "Sand drags."}])[:2] == ("Sand drags.", TEXT)


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"question": TEXT, "answer_index": 2}, "`answer_index` must be 0 or 1"),
        ({"question": TEXT, "label": 1}, "`label` must be A or B"),
        ({"question": "Which? (A) sand", "label": "A"}, "must end in two options"),
        ({"question": f"{TEXT} (C) ice", "label": "A"}, "must end in two options"),
    ],
)
def test_bad_records_are_explained(record, message):
    with pytest.raises(dpl.DplError, match=f"record 1: .*{message}"):
        dpl.load([record])
