import numpy as np
import pytest

import dpl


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
    assert len(upright.history) > 1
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
    assert abs(weights["noise"]) < 0.3


def test_gold_is_clamped_and_corrects_a_wrong_prior(invent):
    corpus = invent(40, scattered=True)  # The priors expect evidence to be close together.
    gold = dict(list(corpus.gold.items())[:60])
    run = denoise(corpus, gold=gold)
    assert all(run[key].evidence == tuple(evidence) for key, evidence in gold.items())
    assert run.weights.weight["proximity"] < run.weights.prior["proximity"] - 0.03


def test_no_rounds_leaves_the_priors(corpus, firing):
    weights = denoise(corpus, firing("good", 0.7, 0.1), rounds=0).weights
    assert weights.weight.tolist() == pytest.approx(weights.prior.tolist())


@pytest.mark.parametrize("size", [1, 2, 5, 9])
def test_the_evidence_size_is_estimated_and_followed(invent, size):
    run = dpl.denoise(invent(5, size, borrowed=(4, 4), sentences=16, noise=0), preset="fast")
    assert run.summary.evidence_size == pytest.approx(size, abs=0.5)
    assert f1(run) > 85


def test_an_answer_from_another_document_is_flagged(invent):
    records = [
        {
            "sentences": [sentence.text for sentence in document.sentences],
            "questions": [{"question": q.text, "answer": q.answers[0]} for q in document.questions],
        }
        for document in invent(20, borrowed=(2, 3)).documents
    ]
    records[0]["questions"][0] = records[1]["questions"][0]
    wrong, *right = dpl.denoise(records, preset="fast").labels
    assert (wrong.flag, wrong.evidence) == ("unsupported", ())
    assert not any(label.flag for label in right)


def test_a_question_that_shares_no_word_with_its_document_is_flagged():
    corpus = dpl.sample()
    flagged = [label.key for label in dpl.denoise(corpus, preset="fast").labels if label.flag]
    assert flagged == [key for key, evidence in corpus.gold.items() if not evidence] != []
