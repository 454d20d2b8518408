"""Each command runs in a forked process, which can really be killed and starts without importing anything."""

import json
import os
import resource
import shutil
import signal
from collections import Counter
from pathlib import Path

import pytest

import dpl
from dpl.cli import main
from dpl.runs import storage
from dpl.system import cache, disk_lists

FUNCTIONS = """
import os
from pathlib import Path
import dpl

def note(stage, x):
    with open("calls", "a") as calls:
        print(stage, x.document.id, file=calls)
    if x.document.id == "d4" and os.path.exists(stage):
        number = int(Path(stage).read_text())
        os.remove(stage)
        os.kill(os.getpid(), number)

@dpl.labeling_function(batch=True)
def spare(instances):
    for x in {x.document.id: x for x in instances}.values():
        note("voting", x)
    return ["spare" in x.sentence or None for x in instances]

@dpl.factor
def small(candidates, sets):
    # It is also shown every sentence by itself, and to tell whether it is the run's own, a few of them.
    if candidates[0].question.id == "q0" and len(sets) > 100:
        note("labelling", candidates[0])
    return sets.sum(1) == 1
"""
DENOISE = "denoise input.jsonl --out run --overwrite --preset fast --functions own.py"


def command(line, prepare=lambda: None, cache="cache"):
    """The exit status, or minus the signal that ended it."""
    if not (child := os.fork()):
        status = 99
        try:
            os.environ["DPL_CACHE"] = cache
            signal.signal(signal.SIGINT, signal.default_int_handler)
            prepare()
            status = main(line.split())
        finally:
            os._exit(status)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def contents(folder):
    """Without run.json, which says how long the run took."""
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.name != "run.json"}


@pytest.fixture(scope="module")
def uninterrupted(tmp_path_factory, many_documents, run):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("uninterrupted"))
        Path("input.jsonl").write_text("\n".join(map(json.dumps, many_documents)))
        Path("own.py").write_text(FUNCTIONS)
        assert command(DENOISE) == 0
    return folder


@pytest.fixture
def earlier(tmp_path, monkeypatch, uninterrupted, run):
    """A working directory with the input, an empty cache, and another run in the way."""
    monkeypatch.chdir(tmp_path)
    for name in ("input.jsonl", "own.py"):
        shutil.copy(uninterrupted / name, name)
    run.save("run")
    return contents("run")


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)])
@pytest.mark.parametrize("stage", ["voting", "labelling"])
def test_a_killed_command_resumes_from_the_finished_batches(earlier, uninterrupted, stage, number, status):
    # `apply` learns nothing, so there all of a factor's calls belong to the labelling pass.
    applying = f"apply {uninterrupted / 'run'} input.jsonl --out run --overwrite --functions own.py"
    line = DENOISE if stage == "voting" else applying
    Path(stage).write_text(str(int(number)))
    assert command(line) == status
    assert contents("run") == earlier
    assert command(line) == 0
    assert contents("run") == contents(uninterrupted / "run")
    calls = Counter(Path("calls").read_text().splitlines())
    assert [calls[f"{stage} d{d}"] for d in range(6)] == [1, 1, 1, 1, 2, 1]


@pytest.mark.parametrize("moment", ["while writing", "between the renames"])
def test_killed_while_saving_it_leaves_the_earlier_run_whole(earlier, uninterrupted, monkeypatch, moment):
    def die(*arguments):
        os.kill(os.getpid(), signal.SIGKILL)

    def prepare():
        if moment == "while writing":
            monkeypatch.setattr(storage, "write_votes", die)
        else:
            monkeypatch.setattr(Path, "rename", lambda path, target: die(path.replace(target)))

    cache = str(uninterrupted / "cache")
    assert command(DENOISE, prepare, cache) == -signal.SIGKILL
    assert list(Path().glob(".dpl-*"))
    dpl.load_run("run")
    assert contents("run") == earlier
    assert command(DENOISE, cache=cache) == 0
    assert contents("run") == contents(uninterrupted / "run") and not list(Path().glob(".dpl-*"))


@pytest.mark.parametrize(
    "place", ["cannot use the cache", "cannot write a temporary file", "Cannot write run"]
)
def test_a_full_disk_gets_one_line_and_loses_nothing(earlier, uninterrupted, monkeypatch, capfd, place):
    """A limit on the size of files fails a write part-way, as a full disk does."""

    def limit(size):
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    def prepare():
        if place == "Cannot write run":
            save = storage.save_run
            monkeypatch.setattr(storage, "save_run", lambda *arguments: (limit(30_000), save(*arguments)))
        else:
            limit(30_000 if "cache" in place else 100_000)
            monkeypatch.setattr(disk_lists, "IN_MEMORY", 10**9 if "cache" in place else 0)
        if "temporary" in place:
            monkeypatch.setattr(cache, "write", lambda entries: None)

    assert command(DENOISE, prepare) == 1
    (line,) = capfd.readouterr().err.splitlines()
    assert line.startswith(f"error: {place}")
    assert contents("run") == earlier and not list(Path().glob(".dpl-*"))
    assert command(DENOISE) == 0
    assert contents("run") == contents(uninterrupted / "run")
