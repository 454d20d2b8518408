import json
import subprocess
import sys
from pathlib import Path

import pytest

import dpl
from dpl.cli import main

QUESTIONS = """context,question,options,answer
Ice is smooth.,Which has more grip?,"[""ice"", ""felt""]",felt
Ice is smooth.,Which is wilder?,"[""ice"", ""felt""]",ice
"""
RULES = """import dpl_readers

@dpl_readers.rule
def slip(question):
    return question.replace("grip", "slip")

@dpl_readers.rule
def idle(question):
    return None
"""


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text(QUESTIONS)

    def run(line, status=0):
        assert main(line.split()) == status, capsys.readouterr().err
        return "".join(capsys.readouterr())

    return run


def test_from_a_table_to_a_score(run):
    Path("pairs.csv").write_text(
        "\ufeffMy pairs;;\r\nword;antonym;note\r\n# zoo\r\nWild; tame;ok\r\n", encoding="utf-8"
    )
    Path("rules.py").write_text(RULES)
    said = run("augment in.csv --out out.jsonl --pairs pairs.csv --rules rules.py")
    assert "2 given, 3 new" in said and "The rule idle added nothing" in said
    asked = list(dpl.load("out.jsonl").questions())
    assert {q.text: q.answers[0] for _, q in asked[2:]} == {
        "Which has more slip?": "ice",
        "Which has less grip?": "ice",
        "Which is tamer?": "felt",
    }
    answers = {q.id: "ice\x1b[2J" if "tamer" in q.text else q.answers[0] for _, q in asked}
    Path("answers.json").write_text(json.dumps(answers))
    said = run("consistency answers.json out.jsonl")
    assert "Accuracy 100.0" in said and "33.3" in said and r"→ ice\x1b[2J; should be felt" in said
    result = json.loads(run("consistency answers.json out.jsonl --json"))
    assert (result["symmetric"]["links"], result["symmetric"]["broken"]) == (3, 1)
    Path("some.json").write_text(json.dumps({q.id: "ice" for _, q in asked[:2]}))
    assert "No prediction for 3" in run("consistency some.json out.jsonl")
    assert "No questions are linked" in run("consistency answers.json in.csv")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "give either --out"),
        ("--out in.csv", "would replace the input"),
        ("--out out.csv", "end its name in .jsonl"),
        ("--out out.jsonl --pairs none.csv", "none.csv: cannot be read"),
        ("--out out.jsonl --pairs three.csv", "three.csv, line 2: expected a word and its antonym"),
        ("--out out.jsonl --rules broken.py", "broken.py, line 2: NameError"),
        ("--out out.jsonl --rules plain.py", "has no rule"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(run, arguments, message):
    Path("three.csv").write_text("wild,tame\nhot,warm,cold\n")
    Path("broken.py").write_text("import re\nunknown\n")
    Path("plain.py").write_text("def slip(question): ...\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    said = run(f"augment in.csv {arguments}", status=1)
    assert message in said and said.count("\n") == 1
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_help_lists_the_readers_commands_without_torch():
    code = "import sys, dpl.cli; dpl.cli.main(['--help']); assert 'torch' not in sys.modules"
    assert "train-reader" in subprocess.check_output([sys.executable, "-c", code], text=True)
