import json
import shlex
import shutil
from pathlib import Path

import pytest

from dpl.cli import main

VERSION_1 = Path(__file__).with_name("model") / "version-1"


@pytest.fixture
def shell(tmp_path, monkeypatch, capsys, what_ifs):
    monkeypatch.chdir(tmp_path)
    what_ifs().save("train.jsonl")

    def run(line):
        status = main(shlex.split(line))
        return status, *capsys.readouterr()

    return run


def test_one_command_goes_from_raw_data_to_a_reader_that_answers(shell, tiny, what_ifs):
    settings = " ".join(f"--set {name}={value}" for name, value in tiny.items())
    line = (
        f"train-reader train.jsonl --out made/reader --evidence made/run --denoise fast --augment {settings}"
    )
    status, out, err = shell(f"{line} --epochs 50 --set batch_size=48 --set held_out=0")
    assert status == 0 and "classification head on 24 questions" in out, err
    assert "already holds a reader" in shell(line)[2]
    assert "another preset" in shell(f"{line} --overwrite --denoise default")[2]

    Path("made").rename("moved")
    what_ifs(["less"]).save("dev.jsonl")
    assert shell("answer moved/reader dev.jsonl --out answers.jsonl")[0] == 0
    first = json.loads(Path("answers.jsonl").read_text().splitlines()[0])
    assert (first["answer"], first["sentences"], first["spans"]) == (
        "less",
        ["The rain falls on a hill."],
        [[0, 25]],
    )
    assert "Accuracy 100.0" in shell("consistency answers.jsonl dev.jsonl")[1]
    shell("augment dev.jsonl --out both.jsonl")
    shell("answer moved/reader both.jsonl --out answers.jsonl")
    assert "Without joint decoding: accuracy 100.0" in shell("consistency answers.jsonl both.jsonl")[1]
    shell("answer moved/reader both.jsonl --out answers.jsonl --no-joint")
    assert "joint" not in shell("consistency answers.jsonl both.jsonl")[1]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train-reader train.jsonl --out new --set stride", "--set takes NAME=VALUE"),
        ("train-reader train.jsonl --out new --set epochs=many", "epochs must be a whole number"),
        ("train-reader train.jsonl --out new --set dropout=3", "true or false"),
        ("train-reader train.jsonl --out new --head span", "do not, such as"),
        ("train-reader train.jsonl --out new --denoise fast", "--evidence RUN"),
        ("train-reader train.jsonl --out new --evidence nowhere", "is not a run"),
        ("train-reader train.jsonl --out new --evidence new/run --denoise fast", "separate folders"),
        ("train-reader train.jsonl --out train.jsonl", "train.jsonl"),
        ("answer . train.jsonl --out a.jsonl", "is not a reader"),
        ("answer reader train.jsonl --out train.jsonl", "would replace the input"),
        ("answer reader train.jsonl --out reader/config.json", "would replace the input"),
        ("answer reader train.jsonl --out other.jsonl --overwrite", "is not a reader's answers"),
        ("answer reader train.jsonl --out /dev/stdout", "is a stream"),
        ("augment train.jsonl --out other.jsonl --overwrite", "is not an augmented corpus"),
        ("augment . --out train.jsonl", "would replace the input"),
        ("train-reader train.jsonl --out reader --encoder reader --overwrite", "would replace the input"),
        ("train-reader train.jsonl --out thesis --overwrite", "is not a reader"),
        ("train-reader train.jsonl --out game", "is not a checkpoint"),
        ("answer reader other.jsonl --out a.jsonl", "knows the labels"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(shell, colours, line, message):
    shutil.copytree(VERSION_1, "reader")
    colours(1, options=True).save("other.jsonl")
    Path("thesis").mkdir()
    Path("thesis/config.json").write_text("{}")
    Path("game.checkpoint").write_text("level 3")
    before = {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}
    status, _, err = shell(line)
    assert status == 1 and message in err and err.count("\n") == 1
    assert before == {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize("command", ["augment train.jsonl", f"answer {VERSION_1} train.jsonl"])
def test_an_earlier_output_is_replaced_with_its_mode_unless_it_was_edited(
    shell, command, monkeypatch, tmp_path
):
    line, out = f"{command} --out out.jsonl", Path("out.jsonl")
    shell(line)
    written = out.read_text()
    out.chmod(0o600)
    out.write_text(edited := written.replace("less", "more", 1))
    assert "may hold corrections" in shell(line)[2] and out.read_text() == edited
    assert shell(f"{line} --overwrite")[0] == 0
    assert (out.read_text(), out.stat().st_mode & 0o777) == (written, 0o600)
    # One that was made on another machine is known by its content.
    monkeypatch.setenv("DPL_CACHE", str(tmp_path / "elsewhere"))
    out.write_text("".join(written.splitlines(keepends=True)[:2]))
    assert shell(line)[0] == 0 and out.read_text() == written
