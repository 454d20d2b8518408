"""What only a real process shows: its imports, its streams and its signals."""

import os
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest


def process(line, *python_options, stdout=subprocess.PIPE, **environment):
    command = [sys.executable, *python_options, "-m", "dpl", *line.split()]
    return subprocess.run(
        command, stdout=stdout, stderr=subprocess.PIPE, text=True, env=os.environ | environment, timeout=120
    )


def test_help_cuts_no_description_short(dpl):
    assert "..." not in dpl.ok("--help").partition("Commands:")[2]


def test_version(dpl):
    assert dpl.ok("--version") == f"dpl {metadata.version('dpl-evidence')}\n"


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("--help", 0),
        ("evaluate run --gold sample.jsonl", 0),
        ("export run --out labels.jsonl", 0),
        ("denoise sample.jsonl --out run", 1),
        ("denoise sample.jsonl --out out --gold absent.jsonl", 1),
    ],
)
def test_quick_commands_and_early_errors_import_no_torch(run, line, status):
    result = process(line, "-X", "importtime")
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert result.returncode == status and "dpl.cli" in imported and "torch" not in imported


def test_a_model_that_cannot_be_fetched(dpl, tmp_path):
    empty = {name: str(tmp_path / name) for name in ("HF_HOME", "HF_HUB_CACHE", "DPL_CACHE")}
    result = process("denoise small.jsonl --out out", HF_HUB_OFFLINE="1", **empty)
    assert result.returncode == 1 and not Path("out").exists()
    assert result.stderr.startswith("error: ") and result.stderr.count("\n") == 1
    assert "cannot fetch" in result.stderr and "`fast`" in result.stderr


def test_ctrl_c_and_library_warnings_are_quiet(dpl):
    dpl.write(
        "mine.py",
        """
        import logging, signal, warnings
        import dpl

        warnings.warn("deprecated")
        logging.getLogger("library").warning("noise")
        signal.signal(signal.SIGINT, signal.default_int_handler)

        @dpl.labeling_function
        def interrupted(x):
            signal.raise_signal(signal.SIGINT)
        """,
    )
    result = process("denoise small.jsonl --preset fast --out out --functions mine.py")
    assert (result.returncode, result.stderr.strip()) == (130, "") and not Path("out").exists()


def test_a_closed_pipe_is_quiet(run):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe:
        assert process("weights run", stdout=pipe).stderr == ""


def test_users_text_is_neither_markup_nor_an_escape(dpl):
    dpl.write("mine.py", r"import dpl; mine = dpl.keywords('storm', name='[/red]\x1b[2J')")
    for line in ("denoise small.jsonl --preset fast --out out --functions mine.py", "weights out"):
        assert r"[/red]\x1b[2J" in dpl.ok(line)
    assert "\x1b" not in dpl.error("weights '\x1b[2J\nrun'")


def test_an_os_error_is_one_line(dpl):
    assert "too long" in dpl.error(f"weights {'x' * 300}")
