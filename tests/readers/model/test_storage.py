import filecmp
import itertools
import json
import multiprocessing
import os
import shutil
from pathlib import Path

import pytest
import torch
from dpl_readers import load_reader, train_reader
from safetensors.torch import load_file

import dpl

# Each was written when its format was new. They must go on loading, so never write them again.
VERSION_1, VERSION_2 = (Path(__file__).with_name(f"version-{number}") for number in (1, 2))


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(VERSION_1, tmp_path / "reader")


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_a_reader_of_version_1_still_answers(what_ifs):
    corpus = what_ifs(["more", "less"])
    answers = [record["answer"] for record in load_reader(VERSION_1).answer(corpus, joint=False)]
    assert answers == [question.answers[0] for _, question in corpus.questions()]


def test_a_reader_of_version_2_still_answers():
    sentences = ["The kite is grey.", "The tent is pink.", "The door is red."]
    record = load_reader(VERSION_2).answer(sentences, "What colour is the tent?")
    assert (record["answer"], record["evidence"]) == ("pink", [1])


def test_a_saved_reader_is_json_and_safetensors(span_reader, colours, tmp_path):
    span_reader.save(tmp_path / "reader")
    files = [path for path in (tmp_path / "reader").rglob("*") if path.is_file()]
    assert {path.suffix for path in files} == {".json", ".safetensors"}
    corpus = colours(3, seed=1)
    assert load_reader(tmp_path / "reader").answer(corpus) == span_reader.answer(corpus)


def test_a_reader_needs_nothing_of_its_run(tiny, colours, colour_run, what_ifs, tmp_path):
    """So it holds no path, which might have to lead to another drive."""
    run, corpus = shutil.copytree(colour_run.folder, tmp_path / "its-run"), colours(3, seed=1)
    reader = train_reader(colours(4), tmp_path / "reader", evidence=run, epochs=1, min_sentences=1, **tiny)
    before = reader.answer(corpus)
    dpl.denoise(what_ifs(), preset="fast").save(run, overwrite=True)
    assert load_reader(tmp_path / "reader").answer(corpus) == reader.answer(corpus) == before
    shutil.rmtree(run)
    load_reader(tmp_path / "reader").save(tmp_path / "copy")
    assert load_reader(tmp_path / "copy").answer(corpus) == before
    assert "its-run" not in (tmp_path / "reader/reader.json").read_text()


def test_a_reader_of_version_1_finds_its_run_and_takes_its_extractor_when_saved(stored, colour_run, tmp_path):
    run = shutil.copytree(colour_run.folder, tmp_path / "run")
    edit(stored / "reader.json", reads_evidence=True, run="../run")
    asked = [f"The {thing} is red." for thing in ("boat", "door", "kite", "lamp", "mud")], "more mud?"
    before = load_reader(stored).answer(*asked)
    load_reader(stored).save(stored, overwrite=True)
    shutil.rmtree(run)
    assert load_reader(stored).answer(*asked) == before and len(before["evidence"]) == 3


def test_a_reader_that_has_lost_its_extractor_says_so(tmp_path):
    stored = shutil.copytree(VERSION_2, tmp_path / "reader", ignore=shutil.ignore_patterns("extractor"))
    with pytest.raises(dpl.DplError, match="extractor"):
        load_reader(stored)


def test_an_earlier_readers_extractor_goes_with_it(tmp_path):
    stored = shutil.copytree(VERSION_2, tmp_path / "reader")
    load_reader(VERSION_1).save(stored, overwrite=True)
    assert {path.name for path in stored.iterdir()} == {path.name for path in VERSION_1.iterdir()}


@pytest.mark.parametrize("moves", [1, 4, 9])
def test_a_kill_while_a_reader_is_replaced_leaves_one_of_the_two_and_the_users_files(stored, moves):
    def save_and_die():
        reader, count, rename = load_reader(VERSION_2), itertools.count(1), Path.rename
        Path.rename = lambda *paths: os._exit(9) if next(count) > moves else rename(*paths)
        reader.save(stored, overwrite=True)

    (stored / "notes.txt").write_text("mine")
    (child := multiprocessing.get_context("fork").Process(target=save_and_die)).start()
    child.join()
    assert child.exitcode == 9 and (stored / "notes.txt").read_text() == "mine"
    assert load_reader(stored).head.name == ("span" if moves == 9 else "classification")


def test_a_reader_whose_run_is_gone_says_so(stored, what_ifs):
    edit(stored / "reader.json", reads_evidence=True, run="../run")
    with pytest.raises(dpl.DplError, match=r"which is gone\. Name a run with --evidence"):
        load_reader(stored).answer(what_ifs())


def test_saving_replaces_a_reader_only_when_asked_and_nothing_else(stored, span_reader):
    with pytest.raises(dpl.DplError, match="already holds a reader"):
        span_reader.save(stored)
    (stored / "notes.txt").write_text("mine")
    span_reader.save(stored, overwrite=True)
    assert load_reader(stored).head.name == "span"
    assert (stored / "notes.txt").read_text() == "mine"


def test_someone_elses_model_is_never_replaced(tiny, span_reader, tmp_path):
    theirs = shutil.copytree(tiny["encoder"], tmp_path / "theirs")
    (theirs / "reader.json").write_text("{}")
    with pytest.raises(dpl.DplError, match="is not a reader"):
        span_reader.save(theirs, overwrite=True)
    assert not filecmp.dircmp(theirs, tiny["encoder"]).diff_files


def test_code_in_the_folder_is_not_run(stored, tmp_path):
    (stored / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    classes = {"AutoConfig": "custom.Config", "AutoModelForSequenceClassification": "custom.Model"}
    edit(stored / "config.json", auto_map=classes)
    edit(stored / "tokenizer_config.json", auto_map={"AutoTokenizer": [None, "custom.Tokenizer"]})
    load_reader(stored)
    edit(stored / "config.json", model_type="custom")
    with pytest.raises(dpl.DplError, match="cannot fetch or load"):
        load_reader(stored)
    assert not (tmp_path / "ran").exists()


def test_pickled_weights_are_refused_even_if_the_configuration_names_them(stored):
    torch.save(load_file(stored / "model.safetensors"), stored / "adapter_model.bin")
    edit(stored / "config.json", transformers_weights="adapter_model.bin")
    with pytest.raises(dpl.DplError, match="cannot fetch or load"):
        load_reader(stored)


@pytest.mark.parametrize("name", sorted(path.name for path in VERSION_1.iterdir()))
def test_a_damaged_or_missing_file_gets_a_message(stored, name):
    (stored / name).write_bytes((stored / name).read_bytes()[:40])
    with pytest.raises(dpl.DplError, match=r"damaged|cannot fetch or load"):
        load_reader(stored)
    (stored / name).unlink()
    with pytest.raises(dpl.DplError, match=f"it has no {name}"):
        load_reader(stored)


def test_a_newer_format_is_refused(stored):
    edit(stored / "reader.json", format_version=3)
    with pytest.raises(dpl.DplError, match="needs a newer dpl"):
        load_reader(stored)
