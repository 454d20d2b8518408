"""Every reader of users' files, on seeded random damage: it reads the file, or names it in one line."""

import gzip
import io
import json
import tarfile
import zipfile
from contextlib import suppress

import pandas as pd
import pytest
from dpl_readers import consistency
from dpl_readers.augmentation.lexicon import given as read_pairs
from hypothesis import given, settings
from hypothesis import strategies as st

import dpl
from dpl.export import export
from dpl.export.review import write_review
from dpl.formats.gold import read_gold
from dpl.functions.given_scores import read_scores
from dpl.models import triples
from dpl.runs.evaluation import evaluate_file

SEEDED = settings(derandomize=True, deadline=None, max_examples=60, database=None)
SENTENCES = ["Zoë built the mill.", "It burned in 1850."]
TEXT = " ".join(SENTENCES)
ASKED = {"question": "When did it burn?", "answer": "1850"}
SPAN = {"id": "q", "question": "When?", "answers": [{"text": "1850", "answer_start": 33}]}
ROW = ASKED | {"doc_id": "d", "id": "q", "context": TEXT, "evidence": [1], "score": [0.5, 2]}
STEM = {"stem": "suppose more rain happens, how will it affect floods.", "para_steps": SENTENCES}
RECORDS = {
    "native": {
        "id": "d",
        "paragraphs": [{"title": "Mill", "id": 1, "sentences": [{"text": TEXT, "page": 1}]}, {"text": TEXT}],
        "questions": [ASKED | {"aliases": ["then"], "options": ["1850", "1900"], "evidence": [0, [1, 4]]}],
    },
    "table": ROW,
    "retrieved": ASKED | {"contexts": [{"id": "p", "title": "Mill", "text": TEXT}], "context_ids": ["p"]},
    "multirc": {
        "id": "m",
        "paragraph": {
            "text": "<b>Sent 1: </b>It burned.<br>",
            "questions": [
                {"question": "What?", "answers": [{"text": "fire", "isAnswer": True}], "sentences_used": [0]}
            ],
        },
    },
    "squad": {"data": [{"title": "Mill", "paragraphs": [{"context": TEXT, "qas": [SPAN]}]}]},
    "flat squad": SPAN | {"context": TEXT, "answers": {"text": ["1850"], "answer_start": [33]}},
    "hotpotqa": ASKED | {"_id": "h", "context": [["Mill", SENTENCES]], "supporting_facts": [["Mill", 1]]},
    "hotpotqa columns": ASKED
    | {
        "context": {"title": ["Mill"], "sentences": [SENTENCES]},
        "supporting_facts": {"title": ["Mill"], "sent_id": [1]},
    },
    "race": {"article": TEXT, "questions": ["When?"], "options": [["1900", "1850"]], "answers": ["B"]},
    "race row": ASKED | {"example_id": "r", "article": TEXT, "options": ["1900", "1850"], "answer": "B"},
    "dream": [SENTENCES, [ASKED | {"choice": ["1900", "1850"]}], "1-1"],
    "wiqa": {"question": STEM | {"answer_label": "more"}, "metadata": {"ques_id": "w", "para_id": "1"}},
    "quarel": {"id": "r", "question": "Ice is slick. It has (A) more (B) less grip", "answer_index": 1},
}
CORPUS = dpl.load([ROW])
LABELS = [dpl.Label("d", "q", (1,), (0.1, 0.9), 0.9)]
REGION = {
    "from_name": "evidence",
    "type": "labels",
    "value": {"start": 20, "end": 38, "labels": ["Evidence"]},
}
CORRECTIONS = {
    "label": LABELS[0].to_record(*next(CORPUS.questions())),
    "input": ROW,
    "task": {
        "data": {"document_id": "d", "question_id": "q", "text": TEXT},
        "annotations": [{"result": [REGION], "updated_at": "2024", "was_cancelled": False}],
    },
}
STRAY = st.sampled_from(
    [None, True, -1, 0, 7, 10**30, 0.5, float("nan"), float("inf"), "", " ", "B", "[", "[1]", "\ud83d", "\0"]
)
VALUES = (
    STRAY | st.lists(STRAY | st.lists(STRAY, max_size=2), max_size=2) | st.fixed_dictionaries({"text": STRAY})
)


def places(value, path=()):
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for name, item in items:
        yield (*path, name)
        yield from places(item, (*path, name))


@st.composite
def changed(draw, record):
    """One value, at any depth, is removed or replaced."""
    owner = record = json.loads(json.dumps(record))
    *path, last = draw(st.sampled_from(list(places(record))))
    for name in path:
        owner = owner[name]
    if draw(st.integers(0, 4)):
        owner[last] = draw(VALUES)
    else:
        del owner[last]
    return json.dumps([record]).encode()


@st.composite
def damaged(draw, content, strays=(b"\t", b"[", b"\0"), cuts=(9, 10**6)):
    """A stretch of bytes is cut out, or overwritten."""
    start = draw(st.integers(0, len(content)))
    stray = draw(st.binary(max_size=3) | st.sampled_from([b'"', b",", b"\n", b"\r", *strays]))
    return content[:start] + stray + content[start + draw(st.sampled_from([len(stray), 0, *cuts])) :]


def zipped(content):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("a.json"), content, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def tarred(content):
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode="w") as archive:
        item = tarfile.TarInfo("a.json")
        item.size = len(content)
        archive.addfile(item, io.BytesIO(content))
    return stream.getvalue()[:2048]


def as_lines(rows):
    return "\n".join(json.dumps(row, ensure_ascii=False) for row in rows).encode()


CONTAINERS = {
    "jsonl": as_lines,
    "json": lambda rows: json.dumps(rows, indent=1).encode(),
    "csv": lambda rows: pd.DataFrame(rows).to_csv(index=False, lineterminator="\r\n").encode(),
    "tsv": lambda rows: pd.DataFrame(rows).to_csv(index=False, lineterminator="\r\n", sep="\t").encode(),
    "parquet": lambda rows: pd.DataFrame(rows).to_parquet(),
    "gzip": lambda rows: gzip.compress(as_lines(rows), mtime=0),
    "zip": lambda rows: zipped(as_lines(rows)),
    "tar": lambda rows: tarred(as_lines(rows)),
}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("readers") / "input"


def attempt(read, path, content):
    path.write_bytes(content)
    try:
        return read(path)
    except dpl.DplError as error:
        assert str(path) in str(error) and "\n" not in str(error)


def load_and_check_offsets(path):
    corpus = dpl.load(path)
    for document, question in corpus.questions():
        assert all(document.text[s.start : s.end] == s.text for s in document.sentences)
        assert set(corpus.gold.get((document.id, question.id), ())) <= set(range(len(document.sentences)))
    return corpus


def gold_in_range(path):
    gold = read_gold(path, CORPUS)
    assert gold.keys() == {("d", "q")} and set(gold["d", "q"]) <= {0, 1}
    return gold


@pytest.mark.parametrize("layout", RECORDS)
@SEEDED
@given(st.data())
def test_a_changed_record_of_each_layout(path, layout, data):
    record = RECORDS[layout]
    wrapped = json.dumps(record if layout == "squad" else [record]).encode()
    assert len(attempt(load_and_check_offsets, path, wrapped)) == 1
    attempt(
        load_and_check_offsets, path, data.draw(changed(record["data"][0] if layout == "squad" else record))
    )


@pytest.mark.parametrize("kind", CONTAINERS)
@SEEDED
@given(st.data())
def test_a_damaged_file_of_each_kind(path, kind, data):
    attempt(load_and_check_offsets, path, data.draw(damaged(CONTAINERS[kind]([ROW, ROW | {"id": "r"}]))))


@pytest.mark.parametrize("kind", CONTAINERS)
@settings(SEEDED, max_examples=25)
@given(
    st.lists(st.text(st.characters(codec="utf-8") | st.sampled_from("\",;\t\r\n['")), min_size=1, max_size=3)
)
def test_any_text_comes_back_from_each_kind_of_file(path, kind, texts):
    rows = [ASKED | {"doc_id": f"d{n}", "context": f"A{text}"} for n, text in enumerate(texts)]
    corpus = attempt(load_and_check_offsets, path, CONTAINERS[kind](rows))
    assert [document.text for document in corpus.documents] == [row["context"] for row in rows]


@pytest.mark.parametrize("kind", CORRECTIONS)
@SEEDED
@given(st.data())
def test_changed_gold(path, kind, data):
    assert attempt(gold_in_range, path, json.dumps([CORRECTIONS[kind]]).encode()) == {("d", "q"): (1,)}
    attempt(gold_in_range, path, data.draw(changed(CORRECTIONS[kind])))


@pytest.mark.parametrize("name", ["review.csv", "review.jsonl"])
@SEEDED
@given(st.data())
def test_a_damaged_review(path, name, data):
    write_review(CORPUS, LABELS, review := path.with_name(name), overwrite=True)
    checked = (
        review.read_bytes().replace(b'"checked": false', b'"checked": true').replace(b'"x",""', b'"x","x"')
    )
    assert attempt(gold_in_range, path, checked) == {("d", "q"): (1,)}
    # Damage may take the mark away, and a question that nobody checked is no gold.
    attempt(lambda path: read_gold(path, CORPUS) and gold_in_range(path), path, data.draw(damaged(checked)))


@SEEDED
@given(st.data())
def test_changed_and_damaged_labels(path, data):
    export(CORPUS, LABELS, sheet := path.with_name("labels.csv"))
    content = data.draw(changed(CORRECTIONS["label"]) | damaged(sheet.read_bytes()))
    CORPUS.save(gold := path.with_name("gold.jsonl"))
    scores = attempt(lambda path: evaluate_file(path, gold), path, content)
    assert scores is None or 0 <= scores["f1"] <= 100


@SEEDED
@given(damaged(b"head\trelation\ttail\ndog\tIsA\tpet\nhot\tAntonym\tcold\n"), st.booleans())
def test_damaged_triples(path, content, packed):
    found = attempt(
        lambda path: list(triples.read(path)), path, gzip.compress(content) if packed else content
    )
    assert all(
        triple.head.startswith("/c/en/") and triple.relation.startswith("/r/") for triple in found or ()
    )


@SEEDED
@given(VALUES)
def test_stray_scores(value):
    from dpl.data.settings import Settings
    from dpl.functions.batches import Batch
    from dpl.models import Models

    (question,) = Batch(dpl.load(ROW | {"score": value}).documents, Settings(), Models(Settings())).questions
    with suppress(dpl.DplError):
        scores = read_scores(question.instances, "score", optional=False)
        assert len(scores) == 2 and all(score is None or isinstance(score, float) for score in scores)


IN_TEXT = {"strays": (b"[", b"{", b"null"), "cuts": (6, 99)}
ROUGHER = {"id": "q", "context": "Ice is slick.", "question": "Which is rougher?", "options": ["ice", "felt"]}
CHOICE = dpl.load([ROUGHER | {"answer": "felt"}])
PREDICTIONS = {
    "lines": b'{"question_id": "q", "answer": ["felt"], "probability": 0.9}\n',
    "by id": b'{"answer": {"q": "felt"}}',
    "table": b'question_id,answer,probability\r\nq,"felt",0.9\r\n',
}


def accuracy(path):
    return consistency(path, CHOICE).score.value


@pytest.mark.parametrize("content", PREDICTIONS.values(), ids=PREDICTIONS)
@SEEDED
@given(data=st.data())
def test_damaged_predictions(path, content, data):
    assert attempt(accuracy, path, content) == 100
    assert attempt(accuracy, path, data.draw(damaged(content, **IN_TEXT))) in (None, 0, 100)


def test_predictions_beyond_what_python_can_parse(path):
    assert attempt(accuracy, path, b"[" * 100_000) is None
    assert attempt(accuracy, path, b'{"q": ' + b"9" * 5000 + b"}") is None
    vast = {"question_id": "q", "answer": "felt", "probability": 10**400}
    assert attempt(accuracy, path, json.dumps(vast).encode()) == 100


@SEEDED
@given(damaged(b'word,antonym\n# zoo\nwild,tame\n"switch on",switch off\n', **IN_TEXT))
def test_damaged_pairs(path, content):
    entries = attempt(lambda path: list(read_pairs(path)), path, content) or []
    assert all(word != other and (other, word, part) in entries for word, other, part in entries)
