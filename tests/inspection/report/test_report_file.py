import subprocess
import sys
from dataclasses import replace

import pytest

import dpl


def test_a_loaded_run_writes_the_same_report_as_a_live_one(live_and_loaded, tmp_path):
    live, loaded = live_and_loaded
    assert loaded.report() == loaded.folder / "report.html"
    assert loaded.report().read_bytes() == live.report(tmp_path / "live.html").read_bytes()


def test_writing_a_report_does_not_import_torch(sample_run, tmp_path):
    sample_run.save(tmp_path)
    code = "import sys, dpl; dpl.load_run(sys.argv[1]).report(); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, tmp_path], check=True)
    assert (tmp_path / "report.html").is_file()


def test_an_unsaved_run_needs_a_path(sample_run):
    with pytest.raises(dpl.DplError, match="Save it first"):
        replace(sample_run, folder=None).report()


def test_a_document_is_stored_once(harbour_run, tmp_path):
    page = harbour_run.report(tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.count("Gulls gather on the roof.") == 1
