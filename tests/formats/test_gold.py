import pytest

from dpl.errors import DplError
from dpl.formats import load
from dpl.formats.gold import read_gold

TEXT = "Zoë built the mill. It burned. Nobody rebuilt it."
CORPUS = load(
    {
        "id": "d",
        "text": TEXT,
        "questions": [{"id": "a", "question": "Who?"}, {"id": "b", "question": "Then?"}],
    },
    {"id": "e", "text": "Rye grows.", "questions": [{"id": "a", "question": "What?"}]},
)
LABEL = {"document_id": "d", "question_id": "b", "evidence": [2, 1]}
ROW = {"question": "Then?", "context": TEXT, "evidence": [1, 2]}


@pytest.mark.parametrize(
    "source",
    [
        {("d", "b"): (1, 2)},
        {"b": {1, 2}},
        [LABEL | {"evidence": [1.0, [31.0, 37.0]]}],
        [LABEL | {"note": "checked"}],
        [LABEL | {"question": "Then?", "sentences": ["It burned."], "probabilities": [0, 1, 0]}],
        [ROW],
        load(ROW),
        "question_id;evidence\nb;1, 2\n",
        [{"id": "d", "text": TEXT, "questions": [{"id": "b", "question": "Then?", "evidence": [1, 2]}]}],
        # Ids that were handed out afresh must not move gold to another question.
        [{"id": "d", "text": TEXT, "questions": [{"id": "a", "question": "Then?", "evidence": [1, 2]}]}],
    ],
)
def test_gold_for_a_subset(write, source):
    assert read_gold(write(source) if isinstance(source, list | str) else source, CORPUS) == {
        ("d", "b"): (1, 2)
    }


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"a": [0]}, "2 documents have a question 'a'"),
        ({"b": [3]}, "out of range"),
        ([LABEL | {"document_id": "x"}], "record 1: question 'b' of document 'x' is not in the corpus"),
        ([LABEL, LABEL | {"evidence": []}], "given twice"),
        ([LABEL | {"probabilities": [0, 1]}], "differ"),
        ([ROW | {"question": "Why?"}], "not in the corpus"),
        ([{"question": "Then?", "sentences": [TEXT], "evidence": [0]}], "differ"),
        ("question_id;evidence\nb;1,0\n", "1,0"),
        ([ROW | {"evidence": None}], "no question has gold"),
    ],
)
def test_gold_that_does_not_fit_is_refused(write, source, message):
    with pytest.raises(DplError, match=message):
        read_gold(write(source) if isinstance(source, str) else source, CORPUS)


def test_unseen_sentences_and_alternatives_are_kept():
    known = {"gold_alternatives": [[1], [2]], "gold_unseen": [0]}
    for source in ([ROW | known], load(ROW | known), [LABEL | known], read_gold([ROW | known], CORPUS)):
        gold = read_gold(source, CORPUS)["d", "b"]
        assert (gold, gold.alternatives, gold.unseen) == ((1, 2), ((1,), (2,)), {0})
