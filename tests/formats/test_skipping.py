import json
import zipfile

import pytest

from dpl.errors import DplError
from dpl.formats import load

TEXT = "Rye grows. The mill burned."


def row(id, **changes):
    return {"id": id, "question": f"What of {id}?", "answer": "the mill", "context": TEXT} | changes


def lines(*records):
    return "\n".join(record if isinstance(record, str) else json.dumps(record) for record in records)


def test_bad_records_are_listed_and_the_rest_read_as_if_alone(write):
    good = [row("a", evidence=[1]), row("b"), row("c", context="Other.")]
    bad = ['{"id": "cut', row("a"), row("d", evidence=[9]), row("e", context=""), "7", {"context": TEXT}]
    path = write(lines(good[0], *bad[:3], good[1], *bad[3:], good[2]))
    corpus, expected = load(path, skip_bad=True), load(good)
    assert (corpus.documents, corpus.gold, corpus.order) == (
        expected.documents,
        expected.gold,
        expected.order,
    )
    assert [problem.partition(": ")[0] for problem in corpus.skipped] == [
        f"{path}, line {number}" for number in (2, 3, 4, 6, 7, 8)
    ]


def test_a_record_is_left_out_whole_and_frees_its_ids():
    asked = {"id": "q", "question": "What?", "answer": "rye", "evidence": [0]}
    half_good = {"id": "d", "text": "Other.", "questions": [asked, {"question": "Why?"}]}
    good = {"id": "d", "text": TEXT, "questions": [asked | {"evidence": None}]}
    corpus = load([half_good, good], skip_bad=True, require_answers=True)
    assert (corpus.documents, corpus.gold, len(corpus.skipped)) == (load(good).documents, {}, 1)


def test_a_bad_row_and_a_bad_member_of_an_archive(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "all.zip", "w") as archive:
        archive.writestr("a.csv", f"question,answer,context\nWhy?,fire,One, two.\nWhat?,rye,{TEXT}\n")
        archive.writestr("b.png", b"\x89PNG\xff")
        archive.writestr("c.json", json.dumps(row("c")))
    corpus = load(path, skip_bad=True)
    assert len(corpus) == 2 and "a.csv, row 2" in corpus.skipped[0] and "b.png" in corpus.skipped[1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lines(row("a", context=""), row("b", context="")), "line 1: the document is empty.* No good record"),
        (json.dumps([row("a"), row("b")])[:-9], "broken JSON"),
        (f'question,answer,context\nWhat?,rye,{TEXT}\nWhy?,fire,"One.\nHow?,so,Two.\n', "quotation mark"),
    ],
)
def test_what_would_lose_an_unknown_number_of_records_is_still_an_error(write, content, message):
    with pytest.raises(DplError, match=message):
        load(write(content), skip_bad=True)
