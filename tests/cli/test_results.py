import json
from pathlib import Path

import pytest

from dpl.export import FORMATS


@pytest.mark.parametrize("labels", ["run", "run/labels.jsonl"])
def test_evaluate_prints_a_table_or_only_json(dpl, run, labels):
    scores = json.loads(dpl.ok(f"evaluate {labels} --gold sample.jsonl --json"))
    assert scores.keys() >= {"f1", "precision", "recall", "exact"} and scores["questions"] == 48
    assert dpl.ok(f"evaluate {labels} --gold sample.jsonl").split()[:2] == ["F1", f"{scores['f1']:.1f}"]


@pytest.mark.parametrize("format", FORMATS)
def test_export_writes_every_format(dpl, run, format):
    assert "of 48 questions" in dpl.ok(f"export run --format {format} --out exported --soft")
    written = Path("exported")
    assert any(written.iterdir()) if written.is_dir() else written.stat().st_size


def test_export_options(dpl, run):
    threshold = sorted(label["confidence"] for label in dpl.read("run/labels.jsonl"))[24]
    dpl.ok(f"export run --out sure.jsonl --min-confidence {threshold}")
    assert min(label["confidence"] for label in dpl.read("sure.jsonl")) == threshold
    dpl.ok("export run --format source --source sample.jsonl --out filled.jsonl")
    assert len(dpl.read("filled.jsonl")) == 12
    dpl.ok("export run --format beir --out beir")
    assert "already holds an export" in dpl.error("export run --format beir --out beir")
    dpl.ok("export run --format beir --unit passage --out beir --overwrite")
    assert len(dpl.read("beir/corpus.jsonl")) == 20


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("export run --format xml --out labels.xml", "Unknown format"),
        ("export run --out run/labels.jsonl --min-confidence 0.8", "damage the run"),
        ("export run --format beir --out run --overwrite", "damage the run"),
        ("export absent --out labels.csv", "not a run"),
        ("evaluate absent --gold sample.jsonl", "absent"),
        ("evaluate run --gold run", "run is a run"),
        ("denoise run --out again", "run is a run"),
        ("review run --count 0", "1 or more"),
    ],
)
def test_refusals(dpl, run, line, words):
    assert words in dpl.error(line)


@pytest.mark.parametrize("name", ["labels.jsonl", "labels.csv", "labels.parquet"])
def test_exported_labels_are_not_taken_for_input(dpl, run, name):
    dpl.ok(f"export run --out {name}")
    assert "labels, not documents" in dpl.error(f"denoise {name} --out again")


def test_corrections_come_back_as_gold_and_are_never_lost(dpl, run):
    dpl.ok("review run --count 3")
    corrected = [line | {"evidence": [2]} for line in dpl.read("run/review.jsonl")]
    dpl.write("run/review.jsonl", corrected)
    assert "may hold corrections" in dpl.error("review run")
    out = dpl.ok("denoise sample.jsonl --preset fast --out run --overwrite --gold run/review.jsonl")
    assert "Gold for 3 questions" in out and dpl.read("run/review.jsonl") == corrected
    assert json.loads(dpl.ok("evaluate run --gold run/review.jsonl --json"))["exact"] == 100
    assert "given gold for 3 questions" in dpl.ok("evaluate run --gold sample.jsonl")
    assert "its input" in dpl.error("review run --count 5 --overwrite")


def test_a_review_sheet_can_be_scored_against(dpl, run):
    dpl.ok("review run --out sheet.csv --count 4")
    assert json.loads(dpl.ok("evaluate run --gold sheet.csv --json"))["questions"] == 4
