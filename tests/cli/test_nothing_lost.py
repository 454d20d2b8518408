"""Every command that writes, against the one rule: only dpl's own files are replaced, and never an input."""

import shutil
from pathlib import Path

import pytest

from dpl import DplError, load_run
from dpl.export import FORMATS

FOLDER_FORMATS = ("beir", "eraser", "dataset")
FILE_WRITERS = [
    *(f"export run --format {name} --overwrite" for name in FORMATS if name not in FOLDER_FORMATS),
    "review run --overwrite",
    "extract run small.jsonl --overwrite",
    "report run",
]
FOLDER_WRITERS = [
    *(f"export run --format {name}" for name in FOLDER_FORMATS),
    "denoise small.jsonl --preset fast",
    "apply run small.jsonl",
]


def forget(monkeypatch):
    """As if the earlier outputs came from another machine, or from a release that kept no checksums."""
    monkeypatch.setattr("dpl.system.safe_writing._recall", lambda *arguments: {})


@pytest.fixture
def taught(dpl):
    """A run on a folder, whose gold is an export and so looks like dpl's own. Another run lies beside it."""
    dpl.write("data/in.jsonl", dpl.read("small.jsonl"))
    dpl.ok("denoise data --preset fast --out other")
    dpl.ok("export other --out gold.jsonl --min-confidence 0.8")
    dpl.ok("denoise data --preset fast --out run --gold gold.jsonl")


def test_no_command_replaces_an_input_a_run_or_a_foreign_file(dpl, taught):
    dpl.write("thesis.jsonl", [{"anchor": "My own", "positive": "training data"}])
    dpl.ok("review run --out run/review.csv")
    names = ["data/in.jsonl", "gold.jsonl", "thesis.jsonl", "run/labels.jsonl", "other/labels.jsonl"]
    for command in FILE_WRITERS:
        for name in names + ["run/review.csv"] * (not command.startswith("review")):
            assert name in dpl.error(f"{command} --out {name}")
    run = load_run("run")
    for name in names:
        for write in (run.export, run.review, run.report):
            with pytest.raises(DplError, match=name):
                write(name)


def test_a_run_that_does_not_list_its_gold_files_still_protects_them(dpl, taught, monkeypatch):
    header = dpl.read("run/run.json")
    del header["gold_files"]
    dpl.write("run/run.json", [header])
    forget(monkeypatch)
    assert "would replace the input" in dpl.error("export run --out gold.jsonl --overwrite")


@pytest.mark.parametrize("command", FILE_WRITERS)
def test_an_earlier_file_is_replaced(dpl, run, command, monkeypatch):
    soft = " --soft" * (command.startswith("export") and "source" not in command)
    dpl.ok(f"{command} --out out.jsonl")
    Path("out.jsonl").chmod(0o600)
    forget(monkeypatch)
    if "source" not in command:  # Data with evidence is known only by its checksum, or by being the same.
        dpl.ok("denoise small.jsonl --preset fast --out run --overwrite")
    dpl.ok(f"{command} --out out.jsonl{soft}")
    assert Path("out.jsonl").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("command", FOLDER_WRITERS)
def test_an_earlier_folder_is_replaced_around_the_users_files(dpl, run, command, monkeypatch):
    dpl.ok(f"{command} --out out")
    names = [f"out/{name}" for name in ("notes.txt", "review.csv", "qrels/dev.tsv", "extractor/notes.txt")]
    for name in names:
        dpl.write(name, "Keep me.")
    forget(monkeypatch)
    dpl.ok(f"{command} --out out --overwrite")
    assert all(Path(name).read_text() == "Keep me.\n" for name in names)


@pytest.mark.parametrize("command", FOLDER_WRITERS)
def test_a_folder_that_only_has_the_same_file_names_is_refused(dpl, run, command):
    for name in ("run.json", "corpus.jsonl", "queries.jsonl", "train.jsonl", "state.json"):
        dpl.write(f"theirs/{name}", [{"_id": "1", "metadata": {}}])
    dpl.error(f"{command} --out theirs --overwrite")
    Path("theirs/run.json").unlink()
    dpl.error(f"{command} --out theirs --overwrite")


def test_an_export_takes_the_place_of_one_in_another_format(dpl, run, monkeypatch):
    dpl.write("docs/thesis.txt", "Keep me.")
    dpl.ok("export run --format beir --out docs --overwrite")
    forget(monkeypatch)
    dpl.ok("export run --format eraser --out docs --overwrite")
    names = sorted(path.stem for path in Path("docs").iterdir())
    assert names == ["docs", "test", "thesis", "train", "val"]


def test_what_was_made_from_a_replaced_run_goes_with_it(dpl, run):
    dpl.ok("report run")
    dpl.ok("extract run small.jsonl --out found.jsonl")
    dpl.ok("denoise small.jsonl --preset fast --out run --overwrite")
    assert not Path("run/report.html").exists() and not Path("run/extractor").exists()


def test_a_run_is_not_replaced_by_what_is_made_from_it(dpl, run):
    assert "input" in dpl.error("apply run small.jsonl --out run --overwrite")
    assert "input" in dpl.error("denoise sample.jsonl --out run --overwrite --gold run/labels.jsonl")


def test_an_open_run_leaves_alone_the_run_that_took_its_folder(dpl, run):
    shutil.copytree("run", "copy")
    stale = load_run("run")
    dpl.ok("denoise sample.jsonl --preset fast --out run --overwrite --evidence-size 4")
    expected = load_run("copy").extract("small.jsonl")
    assert stale.extract("small.jsonl") == expected and not Path("run/extractor").exists()
    with pytest.raises(DplError, match="no longer holds this run"):
        stale.report()

    assert load_run("run").extract("small.jsonl") != expected
    stale.extractor = None
    stale.save("saved")
    assert not Path("saved/extractor").exists() and load_run("saved").extract("small.jsonl") == expected
