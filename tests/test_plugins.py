import re
from pathlib import Path

import pandas as pd
import pytest

import dpl


def test_the_manual_gives_exactly_the_names_that_are_offered():
    page = (Path(__file__).parents[1] / "docs/plugins.md").read_text(encoding="utf-8")
    first_cells = " ".join(re.findall(r"^\| (`.*?) \|", page, re.MULTILINE))
    assert set(re.findall(r"`(\w+)[(`]", first_cells)) == set(dpl.plugins.__all__)


def test_records_are_read_under_a_title_by_the_names_that_a_plugin_expects(tmp_path):
    (path := tmp_path / "birds.csv").write_text("Counted in May;by the mill\n\nbird;seen\nwren;3\n;\nowl;1\n")
    assert list(dpl.plugins.read_records(path, ["bird", "seen"])) == [
        (f"{path}, row 4", {"bird": "wren", "seen": "3"}),
        (f"{path}, row 6", {"bird": "owl", "seen": "1"}),
    ]


def test_records_are_read_from_memory():
    [(_, record)] = dpl.plugins.read_records(pd.DataFrame({"bird": ["wren"], "seen": [None]}))
    assert record == {"bird": "wren", "seen": None}


def test_assignments_keep_later_signs_and_refuse_a_bare_name():
    assert dpl.plugins.assignments([" a=b=c", "d="], "") == {"a": "b=c", "d": ""}
    with pytest.raises(dpl.DplError, match=r"--column takes FIELD=NAME, .* not 'answer'"):
        dpl.plugins.read_columns(["answer"])


def test_the_users_text_never_acts_on_the_terminal(capsys):
    dpl.plugins.say(*dpl.plugins.table([("bird", "seen"), ("a\x1b[2J\nb", "3")], "<>"))
    assert capsys.readouterr().out == "bird        seen\na\\x1b[2J b     3\n"
