import json

import pandas as pd
import pytest

from dpl.data.labels import Label
from dpl.errors import DplError
from dpl.export.review import write_review
from dpl.formats import load
from dpl.formats.gold import read_gold
from dpl.runs.evaluation import evaluate


def test_a_corrected_sheet_survives_a_spreadsheet(corpus, labels, tmp_path):
    path = tmp_path / "review.csv"
    assert write_review(corpus, labels[2::-1], path) == 3
    sheet = pd.read_csv(path, dtype=str, keep_default_na=False)
    assert list(sheet["question_id"].unique()) == ["none", "5-10", "007"]
    assert not sheet["sentence"].str.startswith("=").any()
    sheet.loc[(sheet["question_id"] == "007") & (sheet["sentence_index"] == "3"), "evidence"] = " X"
    sheet["question_id"] = sheet["question_id"].replace({"007": "7", "5-10": "10-May"})
    sheet.sort_values("sentence").to_csv(path, sep=";", index=False, lineterminator="\r\n")
    assert read_gold(path, corpus) == {("d", "007"): (0, 3), ("d", "5-10"): (2, 4), ("d", "none"): ()}
    assert evaluate(labels, path, corpus=corpus)["exact"] == pytest.approx(200 / 3)
    with pytest.raises(DplError, match="need the run"):
        evaluate(labels, path)


def test_a_corrected_line_is_gold(corpus, labels, tmp_path):
    path = tmp_path / "review.jsonl"
    write_review(corpus, labels[:1], path)
    line = json.loads(path.read_text(encoding="utf-8"))
    assert read_gold([line | {"evidence": [2]}], corpus) == {("d", "007"): (2,)}


def test_an_unclear_mark_is_refused(corpus, labels, tmp_path):
    path = tmp_path / "review.csv"
    write_review(corpus, labels, path)
    path.write_bytes(path.read_bytes().replace(b'"x"', b"maybe"))
    with pytest.raises(DplError, match="row 2: the mark 'maybe'"):
        read_gold(path, corpus)


@pytest.mark.parametrize("name", ["review.csv", "review.jsonl"])
def test_a_review_of_other_sentences_is_refused(corpus, labels, tmp_path, name):
    write_review(corpus, labels[3:], tmp_path / name)
    changed = load({"id": "e", "text": "Oats grow.", "questions": [{"id": "007", "question": "What grows?"}]})
    with pytest.raises(DplError, match="sentences"):
        read_gold(tmp_path / name, changed)


def test_a_long_document_shows_its_likeliest_sentences(tmp_path):
    corpus = load({"id": "d", "sentences": ["One."] * 100, "questions": [{"id": "q", "question": "Which?"}]})
    write_review(corpus, [Label("d", "q", (3,), tuple(i / 100 for i in range(100)), 0.5)], tmp_path / "r.csv")
    assert list(pd.read_csv(tmp_path / "r.csv")["sentence_index"]) == [3, *range(75, 100)]
