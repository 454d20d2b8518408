import json

import pandas as pd
import pytest

from dpl.data.labels import Label
from dpl.errors import DplError
from dpl.export import export
from dpl.export.review import write_review
from dpl.formats import load
from dpl.formats.gold import read_gold
from dpl.runs.evaluation import evaluate_file


def test_a_corrected_sheet_survives_a_spreadsheet(corpus, labels, tmp_path):
    path = tmp_path / "review.csv"
    assert write_review(corpus, labels[2::-1], path) == 3
    sheet = pd.read_csv(path, dtype=str, keep_default_na=False)
    assert list(sheet["question_id"].unique()) == ["none", "5-10", "007"]
    assert not sheet["sentence"].str.startswith("=").any()
    sheet.loc[(sheet["question_id"] == "007") & (sheet["sentence_index"] == "3"), "evidence"] = " X"
    sheet.loc[(sheet["question_id"] == "5-10") & (sheet["sentence_index"] == "0"), "checked"] = "yes"
    sheet["question_id"] = sheet["question_id"].replace({"007": "7", "5-10": "10-May"})
    sheet.sort_values("sentence").to_csv(path, sep=";", index=False, lineterminator="\r\n")
    assert read_gold(path, corpus) == {("d", "007"): (0, 3), ("d", "5-10"): (2, 4)}
    export(corpus, labels, tmp_path / "labels.jsonl")
    with pytest.raises(DplError, match="need the run"):
        evaluate_file(tmp_path / "labels.jsonl", path)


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


def test_a_sheet_needs_only_three_of_its_columns(corpus, labels, tmp_path):
    write_review(corpus, labels[:2], path := tmp_path / "review.csv")
    sheet = pd.read_csv(path, dtype=str, keep_default_na=False)[["key", "sentence_index", "evidence"]]
    sheet.loc[0, "evidence"] = ""
    assert read_gold(sheet, corpus) == {("d", "007"): ()}
    with pytest.raises(DplError, match="format 3, from a newer dpl"):
        read_gold(sheet.assign(key=sheet["key"].str.replace("v2", "v3")), corpus)


@pytest.mark.parametrize("name", ["r.csv", "r.jsonl"])
@pytest.mark.parametrize(("whole", "shown"), [(False, [3, *range(75, 100)]), (True, list(range(100)))])
def test_a_sentence_that_a_review_does_not_show_stays_unknown(tmp_path, name, whole, shown):
    corpus = load({"id": "d", "sentences": ["One."] * 100, "questions": [{"id": "q", "question": "Which?"}]})
    label = Label("d", "q", (3,), tuple(i / 100 for i in range(100)), 0.5)
    write_review(corpus, [label], path := tmp_path / name, whole=whole)
    table = pd.read_csv(path) if name == "r.csv" else pd.DataFrame([json.loads(path.read_bytes())])
    (gold,) = read_gold(table.assign(checked=True), corpus).values()
    assert gold == (3,) and gold.unseen == set(range(100)) - set(shown)


def test_a_corrected_sheet_is_replaced_only_when_asked(corpus, labels, tmp_path):
    write_review(corpus, labels, path := tmp_path / "review.csv")
    write_review(corpus, labels[:2], path)
    path.write_bytes(path.read_bytes().replace(b'"x"', b'""', 1))
    with pytest.raises(DplError, match="may hold corrections"):
        write_review(corpus, labels, path)
    assert write_review(corpus, labels, path, overwrite=True) == 4
