from pathlib import Path

FACTOR = "import dpl\nsmall = dpl.factor(name='small')(lambda candidates, sets: sets.sum(1) < 3)\n"


def test_weights_lists_every_function_and_factor(dpl, run):
    rows = {line.split()[0]: line.split() for line in dpl.ok("weights run").splitlines()[1:]}
    weights = dpl.read("run/weights.json")
    assert rows.keys() == weights.keys()
    assert rows["adjacency"][3] == f"{weights['adjacency']['weight']:.2f}"


def test_report(dpl, run):
    dpl.ok("report run")
    dpl.ok("report run --out page.html")
    assert all("<html" in Path(name).read_text(encoding="utf-8") for name in ("run/report.html", "page.html"))


def test_try_runs_labeling_functions_and_factors(dpl, run):
    dpl.write("mine.py", FACTOR + "digit = dpl.regex('[0-9]', name='digit')")
    out = dpl.ok("try mine.py run")
    assert "Dry run of digit" in out and "Dry run of small" in out


def test_compare_shows_a_weight_that_moved(dpl, run):
    dpl.ok("denoise sample.jsonl --preset fast --out other --prior adjacency=-3")
    assert "adjacency" in dpl.ok("compare run other")
