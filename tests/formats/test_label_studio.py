import pytest

from dpl.errors import DplError
from dpl.formats import load
from dpl.formats.gold import read_gold

TEXT = f"Fine night {'🌙' * 9}. Bats flew. Bats flew. Frogs sang\nat the pond. Nobody slept."
SENTENCES = [TEXT[:21], "Bats flew.", "Bats flew.", "Frogs sang\nat the pond.", "Nobody slept."]
CORPUS = load(
    {"id": "d", "text": TEXT, "sentences": SENTENCES, "questions": [{"id": "q", "question": "Who?"}]}
)
DATA = {"document_id": "d", "question_id": "q", "question": "Who?", "text": TEXT}


def minimal(region, **fields):
    return DATA | {"annotator": 1, "annotation_id": 1, "evidence": [region]} | fields


def region(index, shift=0):
    sentence = CORPUS.documents[0].sentences[index]
    return {
        "start": sentence.start + shift,
        "end": sentence.end + shift,
        "text": sentence.text.replace("\n", "\\n"),
    }


@pytest.mark.parametrize("shift", [0, 9], ids=["code points", "UTF-16"])
@pytest.mark.parametrize("index", [3, 4])
def test_the_quoted_text_decides_however_emoji_are_counted(index, shift):
    assert read_gold([minimal(region(index, shift))], CORPUS) == {("d", "q"): (index,)}


def test_a_quote_that_repeats_is_found_by_its_offsets():
    for index in (1, 2):
        assert read_gold([minimal(region(index, 9))], CORPUS) == {("d", "q"): (index,)}


@pytest.mark.parametrize(
    ("text", "message"), [(None, "quotes no text"), ("Owls hooted.", "not in the document")]
)
def test_a_region_that_cannot_be_placed_is_refused(text, message):
    with pytest.raises(DplError, match=message):
        read_gold([minimal(region(1, 9) | {"text": text})], CORPUS)


def test_of_several_annotations_in_json_min_the_latest_counts():
    records = [
        minimal(region(index), updated_at=f"2031-0{month}-01T00:00:00Z")
        for index, month in [(0, 1), (4, 3), (3, 2)]
    ]
    assert read_gold(records, CORPUS) == {("d", "q"): (4,)}
