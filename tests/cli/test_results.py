import json
from pathlib import Path

import pytest

from dpl import load_run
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
    corrected = [line | {"evidence": [2], "checked": True} for line in dpl.read("run/review.jsonl")]
    dpl.write("run/review.jsonl", corrected)
    assert "may hold corrections" in dpl.error("review run")
    out = dpl.ok("denoise sample.jsonl --preset fast --out run --overwrite --gold run/review.jsonl")
    assert "Gold for 3 questions" in out and dpl.read("run/review.jsonl") == corrected
    assert "was given this gold" in dpl.error("evaluate run --gold run/review.jsonl")
    scores = json.loads(dpl.ok("evaluate run --gold sample.jsonl --json"))
    assert (scores["questions"], scores["given"], scores["missing"]) == (45, 3, 0)
    assert "Left out 3 questions" in dpl.ok("evaluate run --gold sample.jsonl")
    assert "its input" in dpl.error("review run --count 5 --overwrite")


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.jsonl"])
def test_only_checked_questions_of_a_review_are_gold(dpl, run, name):
    dpl.ok(f"review run --out {name} --count 4")
    status, out, err = dpl(f"denoise sample.jsonl --preset fast --out again --gold {name}")
    assert status == 0 and "Gold for" not in out and "warning" in err and "holds no gold" in err
    assert Path("again/labels.jsonl").read_bytes() == Path("run/labels.jsonl").read_bytes()
    status, out, err = dpl(f"evaluate run --gold {name}")
    assert (status, out) == (1, "") and "nothing to score" in err

    content = Path(name).read_bytes()
    Path(name).write_bytes(content.replace(b'"x","",', b'"x","x",', 1).replace(b"false", b"true", 1))
    status, out, err = dpl(f"evaluate run --gold {name} --json")
    assert json.loads(out)["questions"] == 1 and "3 of 4 questions were neither" in err


def test_more_data_is_read_from_the_runs_columns_where_it_has_them(dpl):
    row = {"sentences": ["Rye grows here.", "The ferry sank in May."], "question": "What is known?"}
    dpl.write("both.jsonl", [row | {"answer": "Rye grows", "final": "The ferry sank", "evidence": [1]}])
    dpl.write("plain.jsonl", [row | {"answer": "Rye grows"}])
    dpl.write("gold.jsonl", dpl.read("both.jsonl"))
    dpl.ok("denoise both.jsonl --preset fast --out run --column answer=final")
    for options, answer in [
        ("both.jsonl", "The ferry sank"),
        ("plain.jsonl", "Rye grows"),
        ("both.jsonl --column answer=answer", "Rye grows"),
    ]:
        dpl.ok(f"apply run {options} --out more --overwrite")
        assert dpl.read("more/labels.jsonl")[0]["answer"] == [answer]
    run = load_run("run")
    assert next(run.apply(iter(dpl.read("both.jsonl"))).corpus.questions())[1].answers == ("The ferry sank",)
    assert run.evaluate("gold.jsonl")["questions"] == 1

    dpl.write("asked.jsonl", [row | {"frage": "What sank?", "answer": "the ferry"}])
    dpl.ok("denoise asked.jsonl --preset fast --out other --column question=frage")
    dpl.ok("extract other asked.jsonl --out found.jsonl")
    assert dpl.read("found.jsonl")[0]["question"] == "What sank?"
