import shutil

import datasets
import pytest

from dpl import DplError, load
from dpl.system import cache

ROWS = [{"question": f"Is it {n}?", "answer": "yes", "context": f"It is {n}."} for n in range(4)]


def test_a_saved_dataset_loads_as_the_dataset_does(tmp_path):
    datasets.Dataset.from_list(ROWS).save_to_disk(tmp_path / "saved", num_shards=2)
    datasets.load_from_disk(tmp_path / "saved").map(
        lambda row: {"answer": "no"}
    )  # It caches beside the data.
    assert load(tmp_path / "saved").documents == load(ROWS).documents


def test_saved_splits_are_not_mixed(tmp_path):
    splits = {"train": datasets.Dataset.from_list(ROWS), "test": datasets.Dataset.from_list(ROWS[:1])}
    datasets.DatasetDict(splits).save_to_disk(tmp_path / "saved")
    with pytest.raises(DplError, match=r"several splits \(test, train\)"):
        load(tmp_path / "saved")
    assert len(load(tmp_path / "saved" / "test")) == 1


def test_runs_and_caches_among_the_input_are_skipped(write, tmp_path, run, monkeypatch):
    folder = write(ROWS, "data/rows.json").parent
    run.save(folder / "runs" / "first")
    monkeypatch.setenv("DPL_CACHE", str(folder / "cache"))
    cache.write([("key", b"value")])
    for source in (folder, shutil.make_archive(tmp_path / "packed", "zip", folder)):
        assert load(source).documents == load(ROWS).documents
