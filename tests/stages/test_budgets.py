"""A budget goes where the doubt is, and nothing is paid for twice."""

import asyncio
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

import dpl
from dpl.functions import calling

RECORDS = [
    {
        "context": " ".join(
            f"Shed {d} has {n} {tool}." for n, tool in enumerate(("saws", "rakes", "axes"), 2)
        ),
        "question": question.format(d),
        "answer": answer,
    }
    for d in range(6)
    for question, answer in (("How many rakes has shed {}?", "3"), ("Is shed {} well stocked?", "yes"))
]
# Every form that a costly function may have. Each notes a payment with `pay`.
FORMS = {
    "plain": "def costly(x): return pay(x.question, x.sentence.index)",
    "batch": "def costly(xs): pay(xs[0].question, len(xs)); return [x.sentence.index == 1 for x in xs]",
    "per_query": "def costly(query): pay(query.question, 0); return [-1, 1, -1]",
    "verifier": "def costly(statement, evidence): pay(evidence[0], statement); return 'supported'",
}
FORMS |= {f"async {name}": f"async {source}" for name, source in FORMS.items()}
PAY = """
import os, dpl
def pay(about, detail):
    with open("bill", "a+") as bill:
        bill.seek(0)
        if str(len(bill.readlines())) == os.getenv("FAIL_AT"):
            if os.getenv("KILL"):
                os.kill(os.getpid(), 9)
            raise TimeoutError("no reply")
        print(about.text, detail, file=bill)
    return detail == 1
"""
every_form = pytest.mark.parametrize("form", FORMS)


@pytest.fixture(autouse=True)
def bench(tmp_path, monkeypatch, empty_cache):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(calling, "PAUSES", (0.001,) * len(calling.PAUSES))
    Path("bill").touch()


def source(form, budget=1.0, body=None):
    kind = form.removeprefix("async ")
    decorator = "verifier(" if kind == "verifier" else "labeling_function("
    options = f"{kind}=True, " if kind in ("batch", "per_query") else ""
    return f"{PAY}\n@dpl.{decorator}{options}budget={budget})\n{body or FORMS[form]}\n"


def costly(*arguments, **options):
    exec(source(*arguments, **options), namespace := {"__name__": "__main__"})
    return namespace["costly"]


def denoise(function, records=RECORDS, **options):
    return dpl.denoise(dpl.load(records, language="en"), preset="fast", extra=[function], **options)


def bill():
    """The payments, none of which may have been made twice."""
    lines = Path("bill").read_text().splitlines()
    assert [line for line, count in Counter(lines).items() if count > 1] == []
    return lines


def calls_per_question(form):
    return 3 if form.endswith("plain") else 1


def test_a_budget_goes_to_the_questions_in_doubt():
    run = denoise(costly("batch", 0.5))
    assert sorted(bill()) == [f"Is shed {d} well stocked? 3" for d in range(6)]
    assert run.summary.asked == {"costly": 6} and run.votes["costly"].isna().sum() == 18


@every_form
def test_a_larger_budget_a_new_seed_and_a_new_question_pay_only_for_what_is_new(form):
    def questions_paid_for(records=RECORDS, **options):
        denoise(costly(form, 4), records, **options)
        return len(bill()) / calls_per_question(form)

    assert questions_paid_for() == questions_paid_for(seed=5) == 4
    assert questions_paid_for(budgets={"costly": 7}) == 7
    assert questions_paid_for(budgets={"costly": 1.0}) == 12
    added = {**RECORDS[0], "question": "What cuts wood in shed 0?", "answer": "saws"}
    assert questions_paid_for([added, *RECORDS[::-1]], budgets={"costly": 1.0}) == 13


def test_a_new_question_on_a_document_with_no_id_costs_only_itself():
    def native(records):
        return [{"text": records[0]["context"], "questions": [{**r, "context": None} for r in records]}]

    denoise(costly("batch"), native(RECORDS[1:2]))
    denoise(costly("batch"), native(RECORDS[:2]))
    assert len(bill()) == 2


def test_only_the_settings_that_a_function_reads_count():
    function = costly("plain", body="def costly(x): return pay(x.question, (x.sentence, x.settings.window))")
    denoise(function), denoise(function, seed=3)
    assert len(bill()) == 36
    denoise(function, window=2)
    assert len(bill()) == 72


@pytest.mark.parametrize("budget", [5, None])
def test_a_dry_run_pays_for_the_run(budget):
    plain = dpl.denoise(dpl.load(RECORDS, language="en"), preset="fast", drop=["proximity"])
    plain.dry_run(costly("plain", budget))
    tried = bill()
    denoise(costly("plain", budget), drop=["proximity"])
    assert bill() == tried and len(tried) == 3 * (budget or 12)


def test_another_rule_buys_nothing_anew():
    denoise(costly("plain", 5))
    rule = dpl.keywords("axes", weight=4)
    dpl.denoise(dpl.load(RECORDS, language="en"), preset="fast", extra=[costly("plain", 5), rule])
    assert len(bill()) == 15


@pytest.mark.parametrize("budget", [1.0, None])
def test_a_function_that_counts_its_calls_is_cached(budget):
    calls = 0

    @dpl.labeling_function(budget=budget)
    def counting(x):
        nonlocal calls
        calls += 1
        return x.sentence.index == 1

    denoise(counting), denoise(counting, seed=1)
    assert calls == 36


@pytest.mark.parametrize(("form", "budget"), [*((form, 1.0) for form in FORMS), ("plain", None)])
def test_a_lasting_failure_keeps_what_was_bought_and_says_how_to_resume(form, budget, monkeypatch):
    monkeypatch.setenv("FAIL_AT", "7")
    with pytest.raises(dpl.DplError, match=r"costly .*6 attempts: TimeoutError: no reply\. .*same command"):
        denoise(costly(form, budget))
    assert len(bill()) == 7
    monkeypatch.delenv("FAIL_AT")
    denoise(costly(form, budget))
    assert len(bill()) == 12 * calls_per_question(form)


def in_new_process(function, path=(), **variables):
    script = f"{function}\nprint(dpl.__file__)\ndpl.denoise('input.json', preset='fast', extra=[costly])"
    Path("input.json").write_text(json.dumps(RECORDS))
    Path("script.py").write_text(script)
    environment = os.environ | variables | {"PYTHONPATH": os.pathsep.join(path)}
    return subprocess.run([sys.executable, "script.py"], env=environment, capture_output=True, text=True)


def test_a_killed_run_keeps_every_answer():
    assert in_new_process(source("plain"), FAIL_AT="7", KILL="1").returncode == -signal.SIGKILL
    assert in_new_process(source("plain")).returncode == 0
    assert len(bill()) == 36


@pytest.mark.parametrize(
    ("budget", "reads", "is_asked_again"),
    [(1.0, "words", False), (None, "text", False), (None, "words", True)],
)
def test_an_upgrade_asks_again_only_a_free_function_that_reads_an_analysis(budget, reads, is_asked_again):
    body = f"def costly(x): pay(x.question, x.sentence.{reads}); return dpl.EVIDENCE"
    newer = shutil.copytree(Path(dpl.__file__).parent, Path("newer/dpl").resolve())
    with (newer / "text/words.py").open("a") as file:
        file.write("# Changed.\n")
    assert in_new_process(source("plain", budget, body)).returncode == 0
    assert str(newer) in in_new_process(source("plain", budget, body), [str(newer.parent)]).stdout
    assert len(Path("bill").read_text().splitlines()) == 36 * (1 + is_asked_again)


def test_a_costly_function_that_cannot_be_cached_says_so(caplog):
    with closing(sqlite3.connect(":memory:")) as database:
        denoise(dpl.labeling_function(name="stored", budget=2)(lambda x: bool(database.execute("select 1"))))
    assert ["stored uses something whose state cannot be read" in m for m in caplog.messages] == [True]


def test_async_calls_overlap_up_to_the_limit_even_inside_a_running_loop():
    under_way, most = set(), []

    @dpl.labeling_function(concurrency=5, cache=False)
    async def waiting(x):
        under_way.add(x)
        while not most and len(under_way) < 5:
            await asyncio.sleep(0.001)
        most.append(len(under_way))
        await asyncio.sleep(0.001 * (3 - x.sentence.index))
        under_way.remove(x)
        return x.sentence.index == 1

    async def notebook_cell():
        return denoise(waiting)

    assert asyncio.run(notebook_cell()).votes["waiting"].tolist() == [-1, 1, -1] * 12
    assert max(most) == 5


def test_an_async_function_is_asked_again_for_each_statement_that_it_reads():
    @dpl.labeling_function(budget=1)
    async def same(x):
        await asyncio.sleep(0)
        return x.sentence.text == x.statement.text

    answer = "Shed 0 has 4 axes. Shed 0 has 2 saws."
    assert denoise(same, [{**RECORDS[0], "answer": answer}]).votes["same"].tolist() == [1, -1, 1]
