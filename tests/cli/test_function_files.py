import os
import py_compile
import sys
from pathlib import Path

import pytest

from dpl.functions.files import loaded
from dpl.functions.instance import Instance

FAST = "denoise small.jsonl --preset fast --out out"
USES_HELPER = """
import dpl
from helpers import WORD

@dpl.labeling_function
def {name}(x):
    return WORD in x.sentence
"""


def votes(*names, sentence):
    with loaded(map(Path, names)) as signals:
        return {signal.name: signal(Instance.from_text(sentence, "Why?")) for signal in signals}


def test_every_kind_of_function_is_found(dpl):
    dpl.write("helpers.py", "LONG = 12")
    dpl.write(
        "labeling_functions.py",
        """
        from __future__ import annotations
        from dataclasses import dataclass
        import dpl
        from snorkel.labeling import labeling_function

        @dataclass
        class Limit:
            words: int

        @dpl.labeling_function
        def long(x):
            import helpers
            return len(x.sentence.words) > Limit(helpers.LONG).words

        @labeling_function()
        def from_snorkel(x):
            return 1 if x.answer.lower() in x.text.lower() else -1

        because = dpl.keywords("because")
        ALL = [long, from_snorkel, dpl.regex("[0-9]", name="digit")]
        """,
    )
    dpl.write(
        "factors.py",
        """
        import dpl
        from labeling_functions import long

        @dpl.factor
        def has_long(candidates, sets):
            return sets[:, [long(x) for x in candidates]].any(1)
        """,
    )
    dpl.ok(f"{FAST} --functions labeling_functions.py --functions factors.py")
    own = dpl.read("out/weights.json").keys() - dpl.read("out/run.json")["summary"]["built_in"]
    assert own == {"long", "from_snorkel", "keywords_because", "digit", "has_long"}


def test_a_quick_edit_is_never_hidden_by_bytecode(dpl):
    dpl.write("helpers.py", "WORD = 'rain'")
    dpl.write("mine.py", USES_HELPER.format(name="old"))
    assert votes("mine.py", sentence="Snow fell.") == {"old": False}
    for file, before, after in [(Path("helpers.py"), "rain", "snow"), (Path("mine.py"), "old", "new")]:
        py_compile.compile(file)
        moment = file.stat().st_mtime_ns
        file.write_text(file.read_text().replace(before, after))
        os.utime(file, ns=(moment, moment))
    assert votes("mine.py", sentence="Snow fell.") == {"new": True}


def test_files_of_the_same_names_in_two_folders(dpl):
    for word in ("rain", "snow"):
        dpl.write(f"{word}/helpers.py", f"WORD = {word!r}")
        dpl.write(f"{word}/mine.py", USES_HELPER.format(name=word))
    assert votes("rain/mine.py", "snow/mine.py", sentence="Snow fell.") == {"rain": False, "snow": True}


@pytest.mark.parametrize("name", ["random.py", "dpl.py", "my rules.v2.py"])
def test_any_file_name_will_do(dpl, name):
    modules = sys.modules["random"], sys.modules["dpl"]
    dpl.write(name, "import dpl, random\nsnow = dpl.keywords(random.choice(['snow']), name='snow')")
    assert list(votes(name, sentence="Snow fell.")) == ["snow"]
    assert (sys.modules["random"], sys.modules["dpl"]) == modules


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("import dpl\ndef broken(:", "mine.py, line 2: SyntaxError"),
        ("import dpl\n\n{}['key']", "mine.py, line 3: KeyError: 'key'"),
        ("import not_installed", "mine.py, line 1: ModuleNotFoundError"),
        ("import dpl\ndpl.regex('(')", "mine.py, line 2: '(' is not a regular expression"),
        ("import helpers", "helpers.py, line 2: ValueError: two lines"),
        ("raise SystemExit(0)", "mine.py, line 1: SystemExit"),
        ("def undecorated(x): ...", "mine.py has no labeling function"),
    ],
)
def test_a_broken_file_is_one_line(dpl, source, words):
    dpl.write("helpers.py", "import json\nraise ValueError('two\\nlines')")
    dpl.write("mine.py", source)
    assert words in dpl.error(f"{FAST} --functions mine.py")


def test_a_missing_file(dpl):
    assert "absent.py: no such file" in dpl.error(f"{FAST} --functions absent.py")
