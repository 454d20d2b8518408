import json
import zipfile

import pandas as pd
import pytest

from dpl.data.labels import Label
from dpl.errors import DplError
from dpl.export import export
from dpl.formats import load

SENTENCES = ["Zoë built it.", "It burned."]
TEXT = " ".join(SENTENCES)
ASKED = {"question": "What then?", "answer": "burned", "level": "easy"}
QUOTED = {"evidence": [1], "evidence_text": SENTENCES[1:]}
PAIRS = [["A", SENTENCES[:1]], ["B", SENTENCES[1:]]]
COLUMNS = {"title": ["A", "B"], "sentences": [SENTENCES[:1], SENTENCES[1:]]}
RACE = {"article": TEXT, "questions": ["What then?"], "options": [["burned"]], "answers": ["A"]}


def multirc(fields):
    question = {"question": "What then?", "answers": [{"text": "burned", "isAnswer": True}], "idx": "0"}
    text = "<b>Sent 1: </b>Zoë built it.<br><b>Sent 2: </b>It burned.<br>"
    return {"data": [{"id": "m", "paragraph": {"text": text, "questions": [question | fields]}}]}


def squad(fields):
    question = {"question": "What then?", "answers": [{"text": "Zoë", "answer_start": 0}]}
    return {"version": "1.1", "data": [{"paragraphs": [{"context": TEXT, "qas": [question | fields]}]}]}


def label(corpus):
    return [Label(*key, (1,), (0.25, 0.75), 1 / number) for number, key in enumerate(corpus.order, 1)]


@pytest.mark.parametrize(
    ("build", "before", "after"),
    [
        (multirc, {"sentences_used": [0]}, {"sentences_used": [1]}),
        (squad, {}, QUOTED),
        (lambda f: [ASKED | {"context": PAIRS} | f], {}, {"supporting_facts": [["B", 0]]}),
        (
            lambda f: ASKED | {"context": COLUMNS} | f,
            {"supporting_facts": {"title": ["A"], "sent_id": [0]}},
            {"supporting_facts": {"title": ["B"], "sent_id": [0]}},
        ),
        (lambda f: {"sentences": SENTENCES, "questions": [ASKED | f]}, {"evidence": [0]}, {"evidence": [1]}),
        (lambda f: [ASKED | {"context": TEXT} | f], {}, QUOTED),
        (lambda f: {"examples": [ASKED | {"context": TEXT} | f]}, {}, QUOTED),
        (lambda f: RACE | f, {}, {name: [value] for name, value in QUOTED.items()}),
        (lambda f: [[SENTENCES, [ASKED | f], "1-1"]], {}, {"evidence": [1]}),
    ],
)
def test_only_the_evidence_changes(tmp_path, build, before, after):
    (tmp_path / "in").write_text(json.dumps(build(before)))
    corpus = load(tmp_path / "in")
    assert export(corpus, label(corpus), tmp_path / "out", format="source") == 1
    assert json.loads((tmp_path / "out").read_text(encoding="utf-8")) == build(after)
    assert load(tmp_path / "out").gold == {corpus.order[0]: (1,)}


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_a_table_keeps_its_cells_and_a_question_left_out_keeps_no_gold(tmp_path, kind):
    table = pd.DataFrame(
        {"Frage": ["Who?", "Why?"], "text": TEXT, "code": ["007", "1.50"], "evidence": [[0], [0]]}
    )
    getattr(table, f"to_{kind}")(tmp_path / "in", index=False)
    columns = {"question": "Frage"}
    corpus = load(tmp_path / "in", columns=columns)
    export(
        corpus, label(corpus), tmp_path / "out", format="source", columns=columns, soft=True, min_confidence=1
    )
    written = pd.read_csv(tmp_path / "out", dtype=str) if kind == "csv" else pd.read_parquet(tmp_path / "out")
    assert list(written.columns) == [*table.columns, "evidence_text", "evidence_probabilities"]
    assert list(written["code"]) == ["007", "1.50"]
    again = load(tmp_path / "out", columns=columns)
    assert (again.documents, again.gold) == (corpus.documents, {corpus.order[0]: (1,)})


def test_several_inputs_go_to_one_file_or_to_a_folder(tmp_path):
    for name in "ab":
        (tmp_path / name).write_text(json.dumps([ASKED | {"_id": name, "context": PAIRS}]))
    corpus = load(tmp_path / "a", tmp_path / "b")
    for name in ("joined.json", "folder"):
        export(corpus, label(corpus), tmp_path / name, format="source")
        assert load(tmp_path / name).gold == {("a", "a"): (1,), ("b", "b"): (1,)}
    assert (tmp_path / "folder" / "b").is_file()


def test_an_archive_is_written_as_a_folder_and_stays_inside_it(tmp_path):
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        archive.writestr("../high/1.txt", json.dumps(RACE))
    corpus = load(tmp_path / "in.zip")
    export(corpus, label(corpus), tmp_path / "out", format="source")
    assert list(tmp_path.rglob("*.txt")) == [tmp_path / "out/high/1.txt"]


def test_an_input_that_moved_or_changed(tmp_path):
    (tmp_path / "in").write_text(json.dumps(multirc({})))
    corpus = load(tmp_path / "in")
    with pytest.raises(DplError, match="would replace the input"):
        export(corpus, label(corpus), tmp_path / "in", format="source")
    moved = (tmp_path / "in").rename(tmp_path / "moved")
    with pytest.raises(DplError, match="--source"):
        export(corpus, label(corpus), tmp_path / "out", format="source")
    assert export(corpus, label(corpus), tmp_path / "out", format="source", source=moved) == 1
    moved.write_text(moved.read_text().replace("It burned", "It fell"))
    with pytest.raises(DplError, match="not the data that was labelled"):
        export(corpus, label(corpus), tmp_path / "out", format="source", source=moved)


@pytest.mark.parametrize("change", [{"question": "What before?"}, {"answer": "built"}, {"answer": ""}])
def test_an_input_whose_question_or_answer_changed_is_refused(tmp_path, change):
    row = ASKED | {"id": "q", "context": TEXT}
    corpus = load([row])
    with pytest.raises(DplError, match="its wording, its answer"):
        export(corpus, label(corpus), tmp_path / "out", format="source", source=[row | change])


def test_an_empty_answer_stays_unlabelled_and_no_gold_passes_for_a_label(tmp_path):
    gold = {"context": TEXT, "evidence": [0, 1], "gold_alternatives": [[0], [1]]}
    rows = [ASKED | gold, {"question": "Who?", "answer": ""} | gold]
    corpus = load(rows)
    labels = [label(corpus)[0], Label(*corpus.order[1], (), (0, 0), 0, "no_answer")]
    assert export(corpus, labels, tmp_path / "out", format="source", source=rows) == 1
    assert load(tmp_path / "out").gold == {corpus.order[0]: (1,)}
