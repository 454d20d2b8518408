"""The wheel, as a user gets it."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = {"dpl": "dpl"} | {name: f"dpl_{name}" for name in ("factors", "labeling_functions", "readers")}
USER_FILES = {
    "labeling_functions.py": "import dpl\ndigit = dpl.regex('[0-9]', name='digit')",
    "factors.py": "import dpl\nsmall = dpl.factor(name='small')(lambda candidates, sets: sets.sum(1) < 3)",
    "script.py": """
import json, sys
from dpl.cli import main

assert main(sys.argv[1:]) == 0

import dpl, factors, labeling_functions

run = dpl.denoise(dpl.sample(), preset="fast", extra=[labeling_functions.digit, factors.small])
files = [sys.modules[name].__file__ for name in ("dpl", "dpl_factors", "dpl_labeling_functions")]
print(json.dumps({"files": files, "names": list(run.weights.index), "f1": run.evaluate()["f1"]}))
""",
}


def execute(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy, so that building leaves nothing in the checkout, and takes nothing from an earlier build."""
    copy = tmp_path_factory.mktemp("source")
    for folder in PACKAGES:
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    for file in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, copy)
    return copy


@pytest.fixture(scope="module")
def wheel(source):
    execute(sys.executable, "-m", "build", "--no-isolation", source)
    return next(source.glob("dist/*.whl"))


def test_the_wheel_holds_every_source_and_data_file(source, wheel):
    expected = {
        f"{package}/{file.relative_to(source / folder).as_posix()}"
        for folder, package in PACKAGES.items()
        for file in (source / folder).rglob("*")
        if file.is_file()
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected


def test_the_installed_copy_denoises_beside_user_files_of_our_folders_names(wheel, tmp_path):
    site, work = tmp_path / "site", tmp_path / "work"
    flags = ["--no-deps", "--no-index", "--no-compile"]
    execute(sys.executable, "-m", "pip", "install", *flags, "--target", site, wheel)
    work.mkdir()
    for name, content in USER_FILES.items():
        (work / name).write_text(content)
    options = {"cwd": work, "env": os.environ | {"PYTHONPATH": str(site)}}

    arguments = ["--preset=fast", "--out=run", "--functions=labeling_functions.py", "--functions=factors.py"]
    output = execute(sys.executable, "script.py", "denoise", site / "dpl/sample.jsonl", *arguments, **options)
    found = json.loads(output.splitlines()[-1])
    assert all(Path(file).is_relative_to(site) for file in found["files"])
    assert {"digit", "small", "word_overlap", "adjacency"} <= set(found["names"]) and found["f1"] > 70
    rows = execute(site / "bin" / "dpl", "weights", "run", **options).splitlines()[1:]
    assert {row.split()[0] for row in rows} == set(found["names"])
