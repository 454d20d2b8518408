"""Files of predictions and of antonyms, on seeded random damage: each is read, or named in one line."""

import json

import pytest
from dpl_readers import consistency
from dpl_readers.augmentation.lexicon import given as read_pairs
from hypothesis import given, settings
from hypothesis import strategies as st

import dpl

SEEDED = settings(derandomize=True, deadline=None, max_examples=60, database=None)
ROW = {"id": "q", "context": "Ice is slick.", "question": "Which is rougher?", "options": ["ice", "felt"]}
CORPUS = dpl.load([ROW | {"answer": "felt"}])
PREDICTIONS = {
    "lines": b'{"question_id": "q", "answer": ["felt"], "probability": 0.9}\n',
    "by id": b'{"answer": {"q": "felt"}}',
    "table": b'question_id,answer,probability\r\nq,"felt",0.9\r\n',
}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("files") / "input"


@st.composite
def damaged(draw, content):
    start = draw(st.integers(0, len(content)))
    stray = draw(st.binary(max_size=3) | st.sampled_from([b'"', b",", b"\n", b"\r", b"[", b"{", b"null"]))
    return content[:start] + stray + content[start + draw(st.sampled_from([len(stray), 0, 6, 99])) :]


def attempt(read, path, content):
    path.write_bytes(content)
    try:
        return read(path)
    except dpl.DplError as error:
        assert str(path) in str(error) and "\n" not in str(error)


def accuracy(path):
    return consistency(path, CORPUS).score.value


@pytest.mark.parametrize("content", PREDICTIONS.values(), ids=PREDICTIONS)
@SEEDED
@given(data=st.data())
def test_damaged_predictions(path, content, data):
    assert attempt(accuracy, path, content) == 100
    assert attempt(accuracy, path, data.draw(damaged(content))) in (None, 0, 100)


def test_predictions_beyond_what_python_can_parse(path):
    assert attempt(accuracy, path, b"[" * 100_000) is None
    assert attempt(accuracy, path, b'{"q": ' + b"9" * 5000 + b"}") is None
    vast = {"question_id": "q", "answer": "felt", "probability": 10**400}
    assert attempt(accuracy, path, json.dumps(vast).encode()) == 100


@SEEDED
@given(damaged(b'word,antonym\n# zoo\nwild,tame\n"switch on",switch off\n'))
def test_damaged_pairs(path, content):
    entries = attempt(lambda path: list(read_pairs(path)), path, content) or []
    assert all(word != other and (other, word, part) in entries for word, other, part in entries)
