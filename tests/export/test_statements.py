import json

import pytest

from dpl.data.labels import Label, Statement
from dpl.errors import DplError
from dpl.export import export, to_dataset
from dpl.formats import load

SENTENCES = ["The kettle holds 2 litres.", "Its guarantee lasts 5 years.", "A recipe book comes in the box."]
STATEMENTS = (
    Statement("It holds 2 litres.", (0,), "supported", 0.9),
    Statement("The guarantee lasts 8 years.", (1,), "contradicted", 0.1, ("8",)),
)
ASKED = [
    {"id": "mixed", "question": "Tell me of it.", "answer": " ".join(s.text for s in STATEMENTS)},
    {"id": "false", "question": "What is the prize?", "answer": "A weekend in Lisbon."},
]
LABELS = [
    Label("d", "mixed", (0, 1), (0.9, 0.9, 0.0), 0.9, None, STATEMENTS),
    Label("d", "false", (2,), (0, 0, 0.5), 0.5, "unsupported", (Statement("…", (2,), "unsupported", 0.2),)),
]


@pytest.fixture
def corpus():
    return load({"id": "d", "sentences": SENTENCES, "questions": ASKED})


@pytest.fixture
def exported(corpus, tmp_path):
    def rows(format, labels=LABELS, **options):
        export(corpus, labels, tmp_path / "out", format=format, **options)
        return list(map(json.loads, (tmp_path / "out").read_bytes().splitlines()))

    return rows


def test_training_leaves_out_what_is_not_supported_and_says_how_much(exported, caplog):
    assert exported("pairs") == [{"anchor": "Tell me of it.", "positive": SENTENCES[0]}]
    assert "1 unsupported and 1 contradicted" in caplog.text
    assert [row["positive"] for row in exported("pairs", keep_unsupported=True)] == SENTENCES
    with pytest.raises(DplError, match="--keep-unsupported"):
        exported("pairs", LABELS[1:])


def test_the_evidence_that_is_left_out_is_no_negative(exported):
    assert exported("ranking")[0]["negative"] == [SENTENCES[2]]
    assert [row["text"] for row in exported("pairs", soft=True)] == [SENTENCES[0], SENTENCES[2]]


def test_a_dataset_keeps_only_the_supported_part_of_an_answer(corpus):
    (row,) = to_dataset(corpus, LABELS)
    assert (row["answer"], row["labels"]) == (["It holds 2 litres."], [1, 0, 0])
    assert to_dataset(corpus, LABELS, keep_unsupported=True)[0]["labels"] == [1, 1, 0]


def test_a_file_of_labels_gives_every_statement_back(exported):
    assert list(map(Label.from_record, exported("jsonl"))) == LABELS
