import shlex
import shutil
from pathlib import Path

import dpl
from dpl.cli import main
from dpl.inspection.report.rerun_command import rerun_command

TABLE = """passage,ask,answer
The ferry leaves at seven. Gulls gather. Rain fell.,When does the ferry leave?,at seven
,Who has no passage?,nobody
"""
RULES = """import dpl

@dpl.labeling_function
def gulls(x):
    return "Gulls" in x.sentence.text or None
"""


def run_command(command):
    assert main(shlex.split(command)[1:]) == 0


def test_the_suggested_command_repeats_every_option(open_report, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my data.csv").write_text(TABLE)
    Path("rules.py").write_text(RULES)
    run_command(
        "dpl denoise 'my data.csv' --out runs/first --preset fast --column question=ask --skip-bad --seed 3 "
        "--functions rules.py --prior gulls=1.25 --budget gulls=0.5 --prior adjacency=0.7 --drop scrap "
        "--add limited_overlap --evidence-size 1.5 --window 4"
    )
    page = open_report(first := dpl.load_run("runs/first"))
    page.sentence(2).click()
    with page.expect_download() as event:
        page.get_by_role("button", name="Download gold").click()
    shutil.copy(event.value.path(), event.value.suggested_filename)
    run_command(page.text("#message code"))

    second = dpl.load_run("runs/first-2")
    assert second.labels[0].evidence == page.ticked() and second.labels[0].given_as_gold
    assert second.settings == first.settings and second.summary.signatures == first.summary.signatures
    assert second.weights.prior.to_dict() == first.weights.prior.to_dict()
    assert rerun_command(second).command.endswith("--out runs/first-3")


def test_what_a_run_from_python_does_not_record_is_left_blank(harbour, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = dpl.denoise(harbour, preset="fast", extra=[dpl.labeling_function(name="own")(lambda x: None)])
    command = "dpl denoise INPUT --functions FUNCTIONS.py --preset fast --out run-2"
    assert rerun_command(run) == (command, ["INPUT", "FUNCTIONS.py"])
