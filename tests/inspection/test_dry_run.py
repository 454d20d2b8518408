import math

import pytest
from snorkel.labeling import labeling_function as snorkel_function

import dpl
from dpl.functions.presets import catalogue


def test_coverage_and_agreement_are_those_of_the_weights_table(sample_run):
    tried, row = sample_run.dry_run("holds_answer"), sample_run.weights.loc["holds_answer"]
    assert tried.coverage == pytest.approx(row.coverage)
    assert tried.agreement == pytest.approx(1 - row.conflicts)
    assert tried.agreeing.evidence.all() and not tried.disagreeing.evidence.any()
    assert "Where it agrees" in str(tried) and "Where it disagrees" in str(tried)
    assert "already has a function of this name" in str(tried)


@pytest.mark.parametrize("kind", ["vote", "score"])
@pytest.mark.parametrize("faithful", [True, False])
def test_echoing_the_labels_agrees_fully_and_opposing_them_never(sample_run, kind, faithful):
    @dpl.labeling_function(kind=kind, cache=False)
    def echo(x):
        return (x.sentence.index in sample_run[x.question.key].evidence) == faithful

    tried = sample_run.dry_run(echo)
    assert (tried.coverage, tried.agreement) == (1, faithful)
    assert (tried.disagreeing if faithful else tried.agreeing).empty


def test_a_snorkel_function_is_tried_like_any_other(sample_run):
    @snorkel_function()
    def has_digit(x):
        return 1 if any(c.isdigit() for c in x.sentence.text) else -1

    assert sample_run.dry_run(has_digit).votes.equals(sample_run.dry_run(dpl.regex(r"\d")).votes)


def test_a_near_copy_is_told_which_function_it_repeats(sample_run):
    again = dpl.labeling_function(name="again")(lambda x: x.holds_answer or None)
    assert "most like holds_answer (correlation 1.00)" in str(sample_run.dry_run(again))


def test_no_other_function_runs_and_a_shortlist_is_honoured():
    calls = []
    other = dpl.labeling_function(name="other", cache=False)(lambda x: calls.append("other"))
    run = dpl.denoise(dpl.sample(), preset="fast", extra=[other], rounds=0)
    calls.clear()

    @dpl.labeling_function(kind="score", shortlist=3)
    def slow(x):
        calls.append("slow")
        return len(x.sentence.text)

    assert run.dry_run(slow).coverage == pytest.approx(3 * len(run) / len(run.votes))
    assert calls == ["slow"] * 3 * len(run)
    assert "slow" not in run.weights.index


@pytest.mark.parametrize("kind", ["vote", "score"])
def test_a_function_that_never_fires_says_so(sample_run, kind):
    tried = sample_run.dry_run(dpl.labeling_function(name="silent", kind=kind)(lambda x: None))
    assert tried.coverage == 0 and math.isnan(tried.agreement)
    assert tried.agreeing.empty and "always abstains" in str(tried)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (dpl.verifier(len), "is a verifier"),
        (len, "Decorate it"),
        (dpl.labeling_function(name="broken")(lambda x: 1 / 0), "broken .* failed on document"),
        (dpl.labeling_function(name="german", languages="de")(lambda x: True), "is for de"),
    ],
)
def test_what_cannot_be_tried_is_explained(sample_run, function, message):
    with pytest.raises(dpl.DplError, match=message):
        sample_run.dry_run(function)


def test_a_factor_is_tried_on_the_sets_of_each_question(sample_run):
    labelled = {label.key: label.evidence for label in sample_run}

    def knows(candidates, sets):
        return sets @ [float(x.sentence.index in labelled[x.question.key]) for x in candidates]

    right, wrong = (
        sample_run.dry_run(dpl.factor(name="f")(lambda c, s, sign=sign: sign * knows(c, s)))
        for sign in (1, -1)
    )
    assert right.agreement == 1 and wrong.agreement == 0 and right.coverage > 0.95
    assert "prefers another set" in str(wrong) and "prefers" not in str(right)
    assert sample_run.dry_run("limited_overlap").sets.question_id.tolist()[:4] == ["q2", "q3", "q4", "q6"]


def test_a_factor_and_a_rule_about_neighbours_are_tested_from_strings():
    instances = dpl.Instance.from_sentences(
        ["Fees are:", "ten crowns.", "Doors shut at six."], "What is the fee?", "ten"
    )
    follows = dpl.labeling_function(lambda x: x.document.sentences[x.sentence.index - 1].text.endswith(":"))
    assert [follows(x) for x in instances] == [False, True, False]
    adjacency = catalogue()["adjacency"]
    assert (adjacency.score(instances, [0, 1]), adjacency.score(instances, [0, 2])) == (1, 0)
    assert dpl.factor(lambda evidence: len(evidence)).score(instances, [0, 2]) == 2
