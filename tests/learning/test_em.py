import json
import random

import numpy as np
import pytest

import dpl
from dpl.data.documents import Marked


def denoise(corpus, *extra, **options):
    return dpl.denoise(corpus, extra=extra, **{"preset": "fast", "evidence_size": 2, **options})


@pytest.fixture(scope="module")
def plain(corpus):
    return denoise(corpus)


def f1(run):
    return run.evaluate()["f1"]


def test_a_good_function_earns_weight_whichever_way_it_votes(corpus, firing, plain):
    upright = denoise(corpus, firing("good", 0.7, 0.1))
    inverted = denoise(corpus, firing("good", 0.7, 0.1, vote=dpl.NOT_EVIDENCE))
    assert min(f1(upright), f1(inverted)) > f1(plain) + 3
    assert upright.weights.low["good"] > 1
    assert inverted.weights.high["good"] < -1
    assert inverted.weights.status["good"] == "inverted"
    assert upright.summary.converged
    assert upright.history["good"].iloc[-1] == upright.weights.weight["good"]
    assert np.isfinite(upright.history.objective).all()


def test_random_functions_lose_their_prior_in_any_order(corpus, firing, plain):
    functions = [firing(f"random{n}", 0.3, 0.3) for n in range(5)]
    forward, backward = denoise(corpus, *functions), denoise(corpus, *functions[::-1])
    assert forward.weights.weight.filter(like="random").abs().mean() < 0.25
    assert f1(forward) > f1(plain) - 1.5
    assert forward.labels == backward.labels


def test_copies_share_the_weight_of_one(corpus, firing):
    one = denoise(corpus, firing("weak", 0.5, 0.25))
    five = denoise(corpus, *(firing(f"weak{n}", 0.5, 0.25, seed="weak") for n in range(5)))
    copies = five.weights.filter(like="weak", axis=0)
    assert copies.weight.sum() == pytest.approx(one.weights.weight["weak"], abs=0.02)
    assert (copies.status == "redundant").sum() == 4


def test_a_function_seen_too_rarely_keeps_its_prior(corpus, firing):
    found = denoise(corpus, firing("seldom", 0.003, 0)).weights.loc["seldom"]
    assert (found.status, found.weight) == ("rare", found.prior)


def test_a_factor_is_weighed_too(corpus):
    def noisy(name, signal):
        @dpl.factor(name=name)
        def scores(candidates, sets):
            gold = [x.sentence.index in corpus.gold[candidates[0].question.key] for x in candidates]
            seed = [ord(letter) for letter in name + candidates[0].question.text]
            return np.random.default_rng(seed).normal(size=len(sets)) + signal * (sets == gold).all(1)

        return scores

    weights = denoise(corpus, noisy("telling", 2), noisy("noise", 0)).weights.weight
    assert weights["telling"] > 1
    assert abs(weights["noise"]) < 0.4


def test_gold_is_clamped_and_corrects_a_wrong_prior(invent):
    corpus = invent(40, scattered=True)  # The priors expect evidence to be close together.
    gold = dict(list(corpus.gold.items())[:60])
    run = denoise(corpus, gold=gold)
    assert all(run[key].evidence == tuple(evidence) for key, evidence in gold.items())
    assert run.weights.weight["proximity"] < run.weights.prior["proximity"] - 0.03


def test_no_rounds_leaves_the_priors(corpus, firing):
    weights = denoise(corpus, firing("good", 0.7, 0.1), rounds=0).weights
    assert weights.weight.tolist() == pytest.approx(weights.prior.tolist())


def test_the_more_accurate_judge_never_gets_less_weight(corpus, judge):
    weights = [denoise(corpus, judge(a)).weights.weight["judge"] for a in (0.6, 0.8, 0.95, 0.999, 1.0)]
    assert np.diff(weights).min() > -0.1 and weights[0] < 0.8 and weights[-1] > 2.5


@pytest.mark.parametrize("kind", ["perfect", "never wrong", "shortlisted", "partly missing", "score"])
def test_learning_gets_most_of_what_the_best_weight_gives(corpus, firing, judge, plain, kind):
    @dpl.labeling_function(kind="score", name="judge", cache=False)
    def score(x):
        noise = random.Random(repr((x.question.key, x.sentence.index))).gauss(0, 1)
        return 2 * (x.sentence.index in corpus.gold[x.question.key]) + noise

    function = {
        "perfect": judge(1),
        "never wrong": firing("judge", 0.3, 0),
        "shortlisted": judge(1, shortlist=4),
        "partly missing": dpl.labeling_function(name="judge", cache=False)(
            lambda x: judge(0.95)(x) if (x.sentence.index + len(x.question.text)) % 2 else None
        ),
        "score": score,
    }[kind]
    best = max(f1(denoise(corpus, function, priors={"judge": weight}, rounds=0)) for weight in (2, 5))
    assert best > f1(plain) + 3
    assert f1(denoise(corpus, function)) - f1(plain) > 0.65 * (best - f1(plain))


def test_a_rewording_of_the_presets_signals_gets_less_than_a_judge(corpus, judge):
    @dpl.labeling_function(cache=False)
    def echo(x):
        return x.overlap(x.query) + random.Random(repr((x.question.key, x.sentence.index))).gauss(0, 1) > 3

    run = denoise(corpus, echo)
    # It agrees with the preset better than the judge does.
    assert run.weights.weight["echo"] < denoise(corpus, judge(0.95)).weights.weight["judge"]


def test_without_built_ins_the_best_function_leads(corpus, judge, plain):
    functions = [judge(accuracy, f"judge{n}") for n, accuracy in enumerate((0.6, 0.95, 0.6))]
    run, priors = (denoise(corpus, *functions, drop=plain.summary.built_in, rounds=n) for n in (8, 0))
    assert run.weights.weight["judge1"] > 2 * run.weights.weight[["judge0", "judge2"]].max()
    assert f1(run) > f1(priors) + 5


def test_a_function_alone_keeps_its_prior_and_says_so(corpus, judge, plain):
    run = denoise(corpus, judge(0.85), drop=plain.summary.built_in)
    row = run.weights.loc["judge"]
    assert (row.status, row.weight) == ("prior", 0.5) and np.isnan([row.low, row.high]).all()
    assert "cannot tell" in run._repr_html_() and "--function judge" in run._repr_html_()


def test_twenty_reviewed_questions_measure_a_function(corpus, judge, plain, tmp_path):
    options = {"drop": plain.summary.built_in, "evidence_size": None}
    run = denoise(corpus, judge(0.95), **options)
    run.review(tmp_path / "review.jsonl", 20, function="judge")
    lines = map(json.loads, (tmp_path / "review.jsonl").read_text().splitlines())
    gold = {
        key: corpus.gold[key] for line in lines for key in [dpl.Key(line["document_id"], line["question_id"])]
    }
    assert len(gold) == 20
    assert denoise(corpus, judge(0.95), gold=gold, **options).weights.weight["judge"] > 1.5


def test_an_untouched_prior_has_no_interval(plain):
    assert set(plain.weights.status) == {"prior"} and plain.weights.low.isna().all()
    assert plain.model.classifier is None and plain.history.empty


@pytest.mark.parametrize("size", [1, 3, 5])
def test_a_given_size_is_followed_with_gold_too(invent, size):
    corpus = invent(20, sentences=12)
    gold = dict(list(corpus.gold.items())[:15])
    run = denoise(corpus, evidence_size=size, gold=gold)
    assert run.summary.evidence_size == size
    assert np.mean(
        [len(label.evidence) for label in run if label.key not in gold and label.evidence]
    ) == pytest.approx(size, abs=0.25)


def test_a_sentence_that_nobody_saw_is_not_ruled_out(corpus, plain):
    key, label = next((label.key, label) for label in plain if len(label.evidence) == 2)
    run = denoise(corpus, gold={key: Marked(label.evidence[:1], unseen=label.evidence[1:])})
    assert run[key].evidence == label.evidence[:1] and run[key].probabilities[label.evidence[1]] > 0.2
    assert sum(p > 0 for p in run[key].probabilities) == 2
