import json
import shlex
import shutil
import textwrap
from importlib import resources
from pathlib import Path
from typing import NamedTuple

import pytest

from dpl.cli import main

SAMPLE = Path(str(resources.files("dpl") / "sample.jsonl"))


class Result(NamedTuple):
    status: int
    out: str
    err: str


class Shell:
    """Runs `dpl` in this process, in an empty folder that holds sample.jsonl."""

    def __init__(self, capsys):
        self._capsys = capsys

    def __call__(self, line):
        self._capsys.readouterr()
        return Result(main(shlex.split(line)), *self._capsys.readouterr())

    def ok(self, line):
        result = self(line)
        assert result.status == 0, result.err
        return result.out

    def error(self, line):
        """The one line that a failing command prints. It must leave every file as it was."""
        before = self._files()
        status, out, err = self(line)
        assert (status, out) == (1, "")
        assert err.startswith("error: ") and err.count("\n") == 1, err
        assert self._files() == before
        return err

    @staticmethod
    def write(name, content):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        text = textwrap.dedent(content) if isinstance(content, str) else "\n".join(map(json.dumps, content))
        Path(name).write_text(text.lstrip("\n") + "\n", encoding="utf-8")

    @staticmethod
    def read(name):
        text = Path(name).read_text(encoding="utf-8")
        return json.loads(text) if name.endswith(".json") else list(map(json.loads, text.splitlines()))

    @staticmethod
    def _files():
        return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.fixture
def dpl(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLE, "sample.jsonl")
    Shell.write("small.jsonl", Shell.read("sample.jsonl")[:2])
    return Shell(capsys)


@pytest.fixture(scope="session")
def stored_run(tmp_path_factory, private_cache):
    folder = tmp_path_factory.mktemp("stored") / "run"
    assert main(["denoise", str(SAMPLE), "--out", str(folder), "--preset", "fast"]) == 0
    return folder


@pytest.fixture
def run(dpl, stored_run):
    """A `fast` run on the sample, in the folder `run`."""
    return shutil.copytree(stored_run, Path("run"))
