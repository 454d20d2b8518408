"""Whatever carries evidence back to a corpus is refused if the question, answer or sentences have changed."""

import json
from pathlib import Path

import pandas as pd
import pytest

from dpl.data.labels import Label
from dpl.errors import DplError
from dpl.export import export
from dpl.export.review import write_review
from dpl.formats import load
from dpl.formats.gold import read_gold

# Written once, by the release with format 1. They stand for users' files, so they are never made again.
VERSION_1 = Path(__file__).parent / "stored" / "version-1"
RECORD = json.loads((VERSION_1 / "ferry.jsonl").read_bytes())
SENTENCES, (CAPTAIN, SINKING) = RECORD["sentences"], RECORD["questions"]
CORPUS = load(RECORD)
LABELS = [Label("d", "a", (2,), (0, 0.1, 0.9, 0), 0.9), Label("d", "b", (3,), (0, 0.1, 0, 0.9), 0.9)]
GOLD = {label.key: label.evidence for label in LABELS}
CHANGES = {
    "renumbered": {"questions": [CAPTAIN | {"id": "b"}, SINKING | {"id": "a"}]},
    "question": {"questions": [CAPTAIN | {"question": "Who was the cook?"}, SINKING]},
    "answer": {"questions": [CAPTAIN, SINKING | {"answer": "1902"}]},
    "preface": {"sentences": ["A preface.", *SENTENCES]},
    "reordered": {"sentences": SENTENCES[::-1]},
    "same text, cut elsewhere": {
        "sentences": [" ".join(SENTENCES[:2]), SENTENCES[2], "A storm sank it", "in 1931."]
    },
}


def carrier(name, folder):
    path = folder / name
    if name.startswith("old "):
        return VERSION_1 / name.removeprefix("old ")
    if name.startswith("labels"):
        export(CORPUS, LABELS, path)
    elif name.startswith("review"):
        write_review(CORPUS, LABELS, path)
        path.write_bytes(path.read_bytes().replace(b'"x","",', b'"x","x",').replace(b"false", b"true"))
    elif name == "tasks":
        export(CORPUS, LABELS, path, format="label-studio")
        return [task | {"annotations": task["predictions"]} for task in json.loads(path.read_bytes())]
    else:
        return [RECORD | {"questions": [CAPTAIN | {"evidence": [2]}, SINKING | {"evidence": [3]}]}]
    return path


@pytest.mark.parametrize(
    "name",
    [
        *("labels.jsonl", "labels.csv", "labels.parquet", "review.csv", "review.jsonl", "tasks", "data"),
        *("old review.csv", "old review.jsonl", "old labels.csv"),
    ],
)
@pytest.mark.parametrize("change", CHANGES)
def test_gold_fits_only_what_it_was_made_for(tmp_path, name, change):
    source, changed = carrier(name, tmp_path), load(RECORD | CHANGES[change])
    assert read_gold(source, CORPUS) == GOLD
    if change == "renumbered" and name in ("data", "labels.csv", "review.jsonl"):  # They show which is which.
        assert read_gold(source, changed) == {("d", "b"): (2,), ("d", "a"): (3,)}
    elif (name, change) == ("tasks", "same text, cut elsewhere"):  # A region marks text, and not a number.
        assert read_gold(source, changed) == {("d", "a"): (1,), ("d", "b"): (2, 3)}
    else:
        with pytest.raises(DplError, match="differ"):
            read_gold(source, changed)


def test_sentences_that_moved_are_told_from_evidence_that_was_edited(tmp_path):
    line = LABELS[0].to_record(*next(CORPUS.questions()))
    moved = load(RECORD | CHANGES["same text, cut elsewhere"])
    with pytest.raises(DplError, match=r"it quotes sentences \[1\], but names \[2\]"):
        read_gold([line], moved)
    assert read_gold([line | {"evidence": [1]}], CORPUS) == {("d", "a"): (1,)}
    table = pd.read_csv(carrier("labels.csv", tmp_path))
    assert set(read_gold(table.assign(evidence="[0]"), CORPUS).values()) == {(0,)}


@pytest.mark.parametrize(
    ("answer", "cell"), [("true", "TRUE"), ("007", "7"), ("5-10", "10-May"), ("-x", "'-x")]
)
def test_an_answer_may_come_back_as_a_spreadsheet_reformats_it(write, answer, cell):
    corpus = load(RECORD | {"questions": [CAPTAIN | {"answer": answer}]})
    assert read_gold(write(f"question_id;answer;evidence\na;{cell};2\n"), corpus) == {("d", "a"): (2,)}


def test_claims_on_one_text_are_told_apart_by_what_they_say():
    claims = [{"sentences": SENTENCES, "claim": SENTENCES[i], "evidence": [i]} for i in (1, 3)]
    corpus = load([claim | {"id": f"c{i}"} for i, claim in enumerate(claims)])
    assert read_gold(claims[::-1], corpus) == corpus.gold


def test_gold_for_a_text_that_is_now_cut_otherwise_is_taken_only_where_it_is_clear():
    text = " ".join(SENTENCES)
    stored = load(RECORD | {"sentences": [SENTENCES[0], " ".join(SENTENCES[1:3]), SENTENCES[3]]})

    def gold(evidence):
        return read_gold([{"id": "d", "text": text, "questions": [SINKING | {"evidence": evidence}]}], stored)

    assert gold(["A storm sank it"]) == gold([[len(text) - 5, len(text)]]) == {("d", "b"): (2,)}
    assert gold([0]) == {("d", "b"): (0,)}
    with pytest.raises(DplError, match="differ"):
        gold([2])
