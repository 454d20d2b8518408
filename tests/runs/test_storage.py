import json
import pickle
import resource
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dpl
from dpl.data.documents import Key
from dpl.data.labels import Label
from dpl.learning.classifier import WordClassifier
from dpl.runs import stored_votes

# Written once, by format 1. It stands for users' runs, so it is never made again.
VERSION_1 = Path(__file__).parent / "stored" / "version-1"
VERSION_2 = VERSION_1.with_name("version-2")
FILES = ["run.json", "weights.json", "labels.jsonl", "corpus.jsonl", "votes.parquet"]


class Trap:
    """Unpickling it makes a folder."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.mkdir, (self.path,)


def assert_same(loaded, run):
    assert tuple(loaded.corpus.documents) == tuple(run.corpus.documents)
    for name in ("labels", "settings", "summary", "model", "weight_records"):
        assert getattr(loaded, name) == getattr(run, name), name
    assert sorted(loaded.partners) == sorted(run.partners)
    for name in ("raw_votes", "shares", "candidates", "reasons"):
        found, expected = getattr(loaded, name), getattr(run, name)
        assert list(found) == list(expected)
        for key in expected:
            np.testing.assert_array_equal(found[key], expected[key], strict=True)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(VERSION_1, tmp_path / "run")


def test_a_run_comes_back_as_it_was_without_its_gold(corpus, tmp_path):
    run = dpl.denoise(corpus, preset="fast", extra=["limited_overlap"])
    run.save(tmp_path / "first")
    loaded = dpl.load_run(tmp_path / "first")
    assert_same(loaded, run)
    assert run.partners and run.corpus.gold and not loaded.corpus.gold
    loaded.save(tmp_path / "second")
    assert contents(tmp_path / "first") == contents(tmp_path / "second")
    assert sorted(contents(tmp_path / "first")) == sorted(FILES)


texts = st.text(max_size=8).map("a{}z".format)  # Never blank, and with any character inside.
shares = st.floats(0, 1)


@st.composite
def runs(draw, template):
    """Any texts, ids, names and numbers, with the documents' questions interleaved."""
    records = [
        {
            "id": id,
            "sentences": draw(st.lists(texts, min_size=1, max_size=4)),
            "note": draw(st.none() | texts | st.lists(st.integers(), max_size=2)),
            "questions": [
                {"id": question, "question": draw(texts), "answer": draw(st.lists(texts, max_size=2))}
                for question in draw(st.lists(texts, min_size=1, max_size=3, unique=True))
            ],
        }
        for id in draw(st.lists(texts, min_size=1, max_size=3, unique=True))
    ]
    corpus = dpl.load(records)
    corpus = replace(corpus, order=tuple(draw(st.permutations(corpus.order))))
    names = draw(st.lists(texts | st.sampled_from(Key._fields), min_size=1, max_size=3, unique=True))
    labels, votes, parts, candidates = [], {}, {}, {}

    def exactly(count, values):
        return draw(st.lists(values, min_size=count, max_size=count))

    for document, question in corpus.questions():
        key, count = Key(document.id, question.id), len(document.sentences)
        indices = st.sets(st.integers(0, count - 1)).map(sorted)
        flag = draw(st.sampled_from([None, "no_answer", "unsupported"]))
        labels.append(Label(*key, tuple(draw(indices)), tuple(exactly(count, shares)), draw(shares), flag))
        if question.answers:
            votes[key] = np.reshape(exactly(count * len(names), st.floats()), (count, -1))
            parts[key], candidates[key] = np.float32(exactly(len(names), st.floats(width=32))), draw(indices)
    pairs = [(a, b) for a in votes for b in votes if a < b and a.document_id == b.document_id]
    weights = {
        name: {"kind": "score", "changed": None, "weight": draw(st.floats(-1e300, 1e300))} for name in names
    }
    reasons = {key: np.tile(parts[key], (len(candidates[key]), 1)) for key in votes}
    found = votes, parts, candidates, reasons, [pair for pair in pairs if draw(st.booleans())]
    return dpl.Run(corpus, template.settings, labels, template.summary, template.model, weights, *found)


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(st.data(), st.sampled_from([1, 5, 1000]))
def test_any_run_survives_saving_and_loading(run, data, group):
    made = data.draw(runs(run))
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr(stored_votes, "SENTENCES_PER_GROUP", group)
        made.save(folder)
        assert_same(dpl.load_run(folder), made)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.sampled_from(FILES), shares, st.integers(0, 10**5), st.binary(max_size=4))
def test_any_damage_gives_one_line_or_a_whole_run(name, place, cut, inserted):
    with tempfile.TemporaryDirectory() as folder:
        file = shutil.copytree(VERSION_1, Path(folder, "run")) / name
        content = file.read_bytes()
        start = int(place * len(content))
        file.write_bytes(content[:start] + inserted + content[start + cut :])
        try:
            loaded = dpl.load_run(file.parent)
        except dpl.DplError as error:
            assert str(file.parent) in str(error) and "\n" not in str(error)
        else:
            assert len(loaded) == 5 and len(loaded.votes) == 14


@pytest.fixture
def current(tmp_path):
    return shutil.copytree(VERSION_2, tmp_path / "run")


@pytest.mark.parametrize("name", [*FILES, "classifier/words.safetensors"])
def test_a_pickle_in_place_of_any_file_is_refused_unread(current, tmp_path, name):
    (current / name).write_bytes(pickle.dumps(Trap(tmp_path / "executed")))
    with pytest.raises(dpl.DplError, match="missing or damaged"):
        dpl.load_run(current)
    assert not (tmp_path / "executed").exists()


def test_code_beside_a_fine_tuned_network_is_not_run(current, tmp_path):
    file, network = current / "extractor" / "extractor.json", current / "extractor" / "network-0"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"fine_tuned": True}))
    network.mkdir()
    classes = dict.fromkeys(("AutoConfig", "AutoModelForSequenceClassification"), "own.Own")
    (network / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": classes}))
    (network / "own.py").write_text(f"import os\nos.mkdir({str(tmp_path / 'executed')!r})\n")
    with pytest.MonkeyPatch.context() as patch, pytest.raises(dpl.DplError):
        patch.setattr("builtins.input", lambda prompt: "y")  # Asked whether to run it, a user might agree.
        dpl.load_extractor(file.parent)
    assert not (tmp_path / "executed").exists()


def test_a_run_of_format_2_opens_and_labels_as_it_did(current):
    run = dpl.load_run(current)
    assert run.model.classifier == "linear" and run["long"].statements[1].support == "contradicted"
    applied = run.apply(run.corpus, extra=[dpl.keywords("kelp", name="kelp")])
    assert applied["long"].statements[1].support == "contradicted"
    assert [label.evidence for label in applied] == [label.evidence for label in run]
    assert run.extract("Bees hum. Wasps make paper. Moths fly.", "Who makes paper?")["evidence"] == [1]


def test_a_run_of_format_1_is_saved_again_whole(folder, tmp_path):
    run = dpl.load_run(folder)
    run.save(tmp_path / "again")
    assert_same(dpl.load_run(tmp_path / "again"), run)
    assert run.weights.weight["covers_answer"] == pytest.approx(1.29)


def test_a_run_of_format_1_still_opens_exports_and_labels(folder, tmp_path):
    run = dpl.load_run(folder)
    assert [label.evidence for label in run] == [(0, 1), (1, 2), (), (1,), (2,)]
    assert run["empty"].flag == "no_answer" and run.partners
    assert run.votes["kelp"].tolist() == [0, 1, 1] * 2 + [0] * 8
    assert run.export(tmp_path / "labels.csv") and run.explain("eat").score > 0
    applied = run.apply(run.corpus, extra=[dpl.keywords("kelp", name="kelp")])
    # Four questions are too few to refit sizes from, so only the old run's pairs may differ.
    assert all(set(new.evidence) <= set(old.evidence) for new, old in zip(applied, run, strict=True))
    assert [bool(label.evidence) for label in applied] == [bool(label.evidence) for label in run]
    with pytest.raises(dpl.DplError, match="kelp is not the function"):
        run.apply(run.corpus, extra=[dpl.keywords("otters", name="kelp")])
    found = run.extract("Bees hum. Ants march. Wasps make paper. Moths fly.", "Who makes paper?")
    assert np.argmax(found["probabilities"]) == 2


def test_a_disk_that_fills_under_a_classifier_gets_one_line_and_loses_nothing(current):
    run, before = dpl.load_run(current), resource.getrlimit(resource.RLIMIT_FSIZE)
    run.classifier = WordClassifier(np.arange(200_000), np.ones(200_000, np.float32))
    resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, before[1]))  # Only the classifier is larger.
    try:
        with pytest.raises(dpl.DplError, match=r"^Cannot write .*: File too large\.$"):
            run.save(current, overwrite=True)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert dpl.load_run(current).classifier is not None and list(current.parent.iterdir()) == [current]


def test_a_newer_format_is_refused(folder):
    (folder / "run.json").write_text('{"format_version": 3}')
    with pytest.raises(dpl.DplError, match="format 3, from a newer dpl"):
        dpl.load_run(folder)


def test_only_a_run_is_replaced_and_only_when_asked(run, folder, tmp_path):
    with pytest.raises(dpl.DplError, match="already holds a run"):
        run.save(folder)
    with pytest.raises(dpl.DplError, match="is not a run"):
        run.save(tmp_path, overwrite=True)
    assert len(dpl.load_run(folder)) == 5
    replace(run).save(folder, overwrite=True)
    assert sorted(contents(folder)) == sorted(FILES) and len(dpl.load_run(folder)) == len(run)


def test_a_classifier_is_not_read_from_the_run_that_replaced_its_own(current, run):
    stale = dpl.load_run(current)
    replace(run).save(current, overwrite=True)
    assert stale.classifier.identity == dpl.load_run(VERSION_2).classifier.identity
