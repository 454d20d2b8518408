import gzip
import json
import shutil
import subprocess
import sys

import datasets
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dpl.data.stored_documents import from_record, to_record
from dpl.errors import DplError
from dpl.formats import load

SENTENCES = ["Zoë built the mill.", "It burned in 1850.", "Nobody rebuilt it."]
TEXT = " ".join(SENTENCES)
ASKED = {"question": "When did it burn?", "answer": "1850"}
MARKED = "".join(f"<b>Sent {n}: </b>{sentence}<br>" for n, sentence in enumerate(SENTENCES, 1))
OPTIONS = [{"text": "1850", "isAnswer": True}, {"text": "1900", "isAnswer": False}]
MULTIRC = {"question": ASKED["question"], "answers": OPTIONS, "sentences_used": [1], "multisent": False}
SPAN = {"question": ASKED["question"], "answers": [{"text": "1850", "answer_start": TEXT.index("1850")}]}
FLAT_SPAN = SPAN | {"context": TEXT, "answers": {"text": ["1850"], "answer_start": [TEXT.index("1850")]}}
HOTPOT = ASKED | {"_id": "h", "context": [["Mill", SENTENCES]], "supporting_facts": [["Mill", 1]]}
HOTPOT_HF = ASKED | {
    "id": "h",
    "context": {"title": ["Zoë", "Mill"], "sentences": [SENTENCES[:1], SENTENCES[1:]]},
    "supporting_facts": {"title": ["Mill"], "sent_id": [0]},
}
RACE = {"article": TEXT, "questions": [ASKED["question"]], "options": [["1900", "1850"]], "answers": ["B"]}
RACE_ROW = ASKED | {"example_id": "r", "article": TEXT, "options": ["1900", "1850"], "answer": "B"}


def native(question=(), **document):
    return (document or {"text": TEXT}) | {"questions": [ASKED | dict(question)]}


def only(corpus):
    ((document, question),) = corpus.questions()
    return document, question, corpus.gold.get((document.id, question.id))


def summary(corpus):
    document, question, gold = only(corpus)
    return [sentence.text for sentence in document.sentences], question.text, question.answers, gold


@pytest.mark.parametrize(
    ("layout", "content", "gold"),
    [
        ("native", native({"evidence": [1]}), (1,)),
        ("native", native({"evidence": []}, sentences=SENTENCES), ()),
        ("native", native({"evidence": ["burned  in", [0, 3]]}), (0, 1)),
        ("native", native({"evidence": [{"start": 5, "end": 25}]}, text=TEXT, sentences=SENTENCES), (0, 1)),
        ("native", [native(paragraphs=[{"text": SENTENCES[0]}, {"sentences": SENTENCES[1:]}])], None),
        ("multirc", {"data": [{"id": "m", "paragraph": {"text": MARKED, "questions": [MULTIRC]}}]}, (1,)),
        ("squad", {"data": [{"title": "Mill", "paragraphs": [{"context": TEXT, "qas": [SPAN]}]}]}, (1,)),
        ("table", [FLAT_SPAN], (1,)),
        ("hotpotqa", [HOTPOT | {"evidences": [["mill", "burned", "1850"]]}], (1,)),
        ("hotpotqa", [HOTPOT_HF], (1,)),
        ("race", RACE, None),
        ("race", [RACE_ROW], None),
        ("dream", [[SENTENCES, [ASKED | {"choice": ["1900", "1850"]}], "1-1"]], None),
        ("table", [{"Query": ASKED["question"], "Ground Truth": 1850, "Passage": TEXT}], None),
        ("table", [ASKED | {"contexts": SENTENCES}], None),
    ],
)
def test_layouts_are_recognised_by_content(write, layout, content, gold):
    corpus = load(write(content))
    assert summary(corpus) == summary(load(content)) == (SENTENCES, ASKED["question"], ("1850",), gold)
    assert corpus.sources[0].layout == layout
    document, question, _ = only(corpus)
    assert not document.meta
    assert not question.meta


@pytest.mark.parametrize("row", [HOTPOT_HF, FLAT_SPAN, RACE_ROW, ASKED | {"contexts": SENTENCES}, native()])
def test_every_container_gives_the_same(tmp_path, row):
    dataset = datasets.Dataset.from_list([row])
    dataset.to_parquet(tmp_path / "parquet")
    (tmp_path / "gzip").write_bytes(gzip.compress(json.dumps(row).encode()))
    sources = [
        dataset,
        dataset.with_format("numpy"),
        dataset.to_pandas(),
        tmp_path / "parquet",
        tmp_path / "gzip",
    ]
    if "questions" not in row:
        dataset.to_csv(tmp_path / "csv")
        sources.append(tmp_path / "csv")
    for source in sources:
        assert (load(source).documents, load(source).gold) == (load(row).documents, load(row).gold)


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_a_folder_and_its_archive_give_the_same(write, tmp_path, kind):
    for name in "ba":
        write(RACE | {"id": name}, f"race/{name}.txt")
    write("Not data.", "race/README")
    write(b"\xff", "race/.DS_Store")
    archive = shutil.make_archive(str(tmp_path / "archive"), kind, tmp_path / "race")
    assert [document.id for document in load(archive).documents] == ["a", "b"]
    assert load(archive).documents == load(tmp_path / "race").documents


def test_squad_aliases_and_unanswerable_questions():
    answers = [*SPAN["answers"], {"text": "in 1850", "answer_start": 30}, *SPAN["answers"]]
    impossible = {"id": "b", "question": "Why?", "answers": [], "is_impossible": True}
    corpus = load({"context": TEXT, "qas": [SPAN | {"answers": answers}, impossible]})
    first, second = corpus.documents[0].questions
    assert (first.answers, first.aliases, second.answers) == (("1850",), ("in 1850",), ())
    assert list(corpus.gold.values()) == [(1,), ()]


def test_a_supporting_fact_past_its_paragraph_is_left_out(caplog):
    row = HOTPOT_HF | {"supporting_facts": {"title": ["Zoë", "Mill"], "sent_id": [1, 1]}}
    assert only(load(row))[2] == (2,)
    assert "left out" in caplog.text


def test_rows_that_share_a_passage_become_one_document_and_keep_their_order():
    rows = [ASKED | {"id": id, "context": text} for id, text in [("a", TEXT), ("b", "Other."), ("c", TEXT)]]
    corpus = load(rows)
    assert [len(document.questions) for document in corpus.documents] == [2, 1]
    assert [question.id for _, question in corpus.questions()] == ["a", "b", "c"]


@pytest.mark.parametrize(
    "contexts",
    [
        {"contexts": [{"id": 7, "text": "One."}, {"doc_id": "b", "page_content": "Two."}]},
        {"retrieved_contexts": ["One.", "Two."], "retrieved_context_ids": [7, "b"]},
    ],
)
def test_retrieved_passages_keep_their_ids(contexts):
    document, *_ = only(load(ASKED | contexts))
    assert [paragraph.id for paragraph in document.paragraphs] == ["7", "b"]
    assert document.text == "One.\n\nTwo."


@pytest.mark.parametrize(
    ("fields", "answers"),
    [
        ({"answer": True}, ("yes",)),
        ({"answer": 0}, ("0",)),
        ({"answer": 3.0}, ("3",)),
        ({"answer": " "}, ()),
        ({"answer": ["a", "b"]}, ("a", "b")),
        ({"answers": ["a", "b"]}, ("a",)),
        ({"answer": "B", "choices": ["oats", "rye"]}, ("rye",)),
        ({}, None),
    ],
)
def test_answers(fields, answers):
    assert only(load({"question": "What?", "context": TEXT} | fields))[1].answers == answers


def test_unusual_columns_are_mapped():
    frame = pd.DataFrame([{"Frage": "Wann?", "Antwort": None, "Quelle": TEXT, "question": "other"}])
    _, question, _ = only(
        load(frame, columns={"question": "frage", "answer": "Antwort", "context": "Quelle"})
    )
    assert (question.text, question.answers, question.meta) == ("Wann?", (), {"question": "other"})


def test_unknown_fields_reach_meta_and_gold_never_does():
    sentence = {"text": "One.", "page": 2, "is_evidence": True, "label": 1}
    paragraph = {"sentences": [sentence], "url": "u", "is_supporting": True}
    asked = {"evidence_score": [0.5], "goldSentences": [0], "extra": {"answer_start": 3, "kind": "x"}}
    document, question, _ = only(load(native(asked, paragraphs=[paragraph], year=1850, supporting_facts=[])))
    assert document.meta == {"year": 1850}
    assert document.paragraphs[0].meta == {"url": "u"}
    assert document.sentences[0].meta == {"page": 2}
    assert question.meta == {"evidence_score": [0.5], "extra": {"kind": "x"}}


def test_generated_ids_depend_on_neither_file_nor_gold_nor_answer_and_never_collide(write):
    first, second = write(native({"evidence": [1]}), "a"), write(native({"answer": "later"}), "b")
    assert load(first).order == load(second).order
    assert len(set(load(first, second).order)) == len(load([first, second])) == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (json.dumps(native()) + '\n\n{"text": "cut\n', "line 3: broken JSON"),
        ("```json\n{}\n```", "line 1: JSON cannot have a comment or a code fence"),
        ("[" * 100_000, "line 1: the data is nested too deeply"),
        (" \n", "the file is empty"),
        ("[]", "no questions"),
        ("question,context\nWer?,Zoë".encode("cp1252"), "line 2: this is not UTF-8"),
        (b"PAR1 cut short", "broken Parquet"),
        (b"PK\x03\x04 cut short", "cannot be read"),
        (gzip.compress(TEXT.encode())[:-12], "cannot be read"),
        ([native(), 3], "record 2: expected a document or a question"),
        ([native(text=" ")], "record 1: the document is empty"),
        ([native(title="T")], "no `text` and no `sentences`"),
        ([native(sentences="One.")], "`sentences` must be a list"),
        ([native(sentences=["One.", None])], "`sentences` must be text"),
        ([native(text="\ud83d")], "half of a Unicode character"),
        ([native({"question": None, "answer": None})], "question 1: the question is empty"),
        ([native({"answer": None})], "question 1: the question has no answer.*`dpl extract`"),
        ([native({"answer": {"a": 1}})], "`answer` must be text"),
        ([native({"id": "q", "evidence": [3]})], "question q: evidence 3 is out of range"),
        ([native({"evidence": [-1]})], "out of range"),
        ([native({"evidence": [True]})], "evidence must be"),
        ([native({"evidence": [[0, 900]]})], "span"),
        ([native({"evidence": ["flood"]})], "not in the document"),
        ([native({"evidence": ["built"]})], "in 2 places"),
        ([native(id="d", text=TEXT)] * 2, "record 2: the document id 'd' is already used"),
        ([{"text": TEXT, "questions": [ASKED | {"id": 1}] * 2}], "question id '1' is already used"),
        ([ASKED | {"id": 1, "context": text} for text in SENTENCES], "question id '1' is already used"),
        ([ASKED | {"doc_id": 1, "context": text} for text in SENTENCES], "used for another text"),
        ([{"Frage": "Wer?", "context": TEXT}], "--column question=NAME"),
        ([ASKED | {"contexts": SENTENCES, "context_ids": [1]}], "1 items for 3 passages"),
        ([ASKED | {"context": TEXT, "answer": 1, "options": ["a", "b"]}], "count from 0 or from 1"),
        ([HOTPOT | {"supporting_facts": [["Mill", 9]]}], "out of range"),
        (pd.DataFrame([ASKED | {"context": TEXT}]).to_json(), "stored by column"),
        (RACE | {"answers": ["E"]}, "not the letter"),
        (RACE | {"answers": []}, "differ in length"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_bad_input_gets_one_line_that_names_the_file(write, content, message):
    path = write(content)
    with pytest.raises(DplError, match=message) as caught:
        load(path, require_answers=True)
    assert str(caught.value).startswith(str(path))
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("absent.jsonl", {}, "absent.jsonl: no such file"),
        (datasets.DatasetDict(train=datasets.Dataset.from_list([ASKED])), {}, r"data\['train'\]"),
        (3, {}, "Cannot load 3"),
        (native(), {"language": "english"}, "Unknown language code"),
        (native(), {"columns": {"qestion": "q"}}, "no field `qestion`"),
        (FLAT_SPAN, {"columns": {"answer": "reply"}}, "no column 'reply'"),
    ],
)
def test_bad_arguments(source, options, message):
    with pytest.raises(DplError, match=message):
        load(source, **options)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.lists(st.lists(st.text(max_size=8), max_size=4), max_size=3), st.text())
def test_given_sentences_are_kept_and_documents_survive_storage(paragraphs, text):
    given = [{"sentences": sentences, "rank": [1.5]} for sentences in paragraphs]
    document, *_ = only(load(native(paragraphs=[*given, {"text": "End" + text, "id": 1}])))
    for paragraph, sentences in zip(document.paragraphs, paragraphs, strict=False):
        assert [document.sentences[index].text for index in paragraph.sentences] == sentences
    assert document.text == "\n\n".join([*map(" ".join, paragraphs), "End" + text])
    assert all(document.text[s.start : s.end] == s.text for s in document.sentences)
    assert from_record(json.loads(json.dumps(to_record(document), allow_nan=False))) == document


def test_reading_and_writing_import_nothing_heavy():
    code = (
        f"import sys, dpl.runs.evaluation, dpl.export.review, dpl.formats; dpl.formats.load({native()!a});"
        "print(*{'torch', 'spacy', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
