"""The overlap factor keeps two questions' evidence apart, unless one is the other turned round."""

from dpl_factors.questions import limited_overlap
from dpl_readers import augment

import dpl
from dpl.functions.presets import presets

SENTENCES = ["Rain makes grass grow.", "Rain makes the grass grow.", "Goats sleep.", "Barns are red."]


def what_if(cause, effect):
    return {"question": f"suppose {cause} happens, how will it affect {effect}.", "answer": "more"}


@dpl.labeling_function(kind="score", weight=3)
def close_call(x):
    """Two sentences are about equally good, so a strong factor decides whether questions share one."""
    return ([1, 0.9, 0, 0] if "grass" in x.question else [0, 0, 0, 1])[x.sentence.index]


def evidence(corpus):
    alone = {"preset": "fast", "drop": presets()["fast"].priors, "extra": [close_call, limited_overlap]}
    run = dpl.denoise(corpus, priors={"limited_overlap": 8}, evidence_size=1, rounds=0, **alone)
    return [tuple(label.evidence) for label in run.labels]


def test_opposites_share_evidence_where_unlinked_questions_are_pushed_apart():
    grown = augment(dpl.load([{"sentences": SENTENCES, "questions": [what_if("more rain", "grass")]}]))
    unlinked = [{"question": q.text, "answer": q.answers[0]} for _, q in grown.questions()]
    first, second = evidence(dpl.load([{"sentences": SENTENCES, "questions": unlinked}]))
    assert first and second and set(first).isdisjoint(second)
    first, second = evidence(grown)
    assert first == second != ()


def test_so_do_siblings_and_opposites_that_the_corpus_already_had():
    questions = [what_if("more rain", "more grass"), what_if("less rain", "more grass") | {"answer": "less"}]
    found = evidence(augment(dpl.load([{"sentences": SENTENCES, "questions": questions}])))
    assert len(found) == 4 and len(set(found)) == 1


def test_a_chain_may_share_its_sources_evidence():
    questions = [what_if("a storm", "rain"), what_if("rain", "grass")]
    _, second, chained = evidence(augment(dpl.load([{"sentences": SENTENCES, "questions": questions}])))
    assert chained == second


def test_other_questions_do_not_part_two_opposites():
    """The engine couples a question to only a few others, which need not include its opposite."""
    questions = [what_if("more rain", f"grass {n}") for n in range(6)]
    found = evidence(augment(dpl.load([{"sentences": SENTENCES, "questions": questions}])))
    assert len(found) == 12 and found[:6] == found[6:]
