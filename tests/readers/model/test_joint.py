import itertools
from dataclasses import replace

import numpy as np
import pytest
import torch
from dpl_readers import augment, consistency, train_reader
from dpl_readers.logic.links import Link
from dpl_readers.logic.opposites import Poles, poles
from dpl_readers.model.beliefs import OneOf
from dpl_readers.model.joint import agree, member

import dpl

LABELS = ("more", "less", "no effect")


def asked(probabilities, family, reverses=False):
    beliefs = OneOf(LABELS, torch.tensor(probabilities).log())
    link = Link("symmetric", "d", (family,), "", reverses=reverses)
    return member(beliefs, Poles("effect", "more", "less", ("no effect",)), link)


def test_the_surer_question_decides():
    answers = agree({"a": asked([0.5, 0.4, 0.1], "a"), "b": asked([0.8, 0.1, 0.1], "a", True)}).values()
    # more/less 0.05, less/more 0.32, no effect 0.01
    assert [(a.value, a.probability) for a in answers] == [
        (v, pytest.approx(0.32 / 0.38)) for v in ("less", "more")
    ]


def test_a_reader_that_always_says_more_no_longer_contradicts_itself(tiny, what_ifs):
    reader, corpus = train_reader(what_ifs(), augment=False, epochs=5, **tiny), augment(what_ifs())
    alone, joint = (
        consistency(reader.answer(corpus, joint=False), corpus),
        consistency(reader.answer(corpus), corpus),
    )
    assert joint.v == 0 and joint.alone.v == alone.v > 50
    # An opposite that the input lacks is worded by the rules, and pulls against a sure answer.
    alone, joint = (reader.answer(what_ifs(), joint=flag)[0] for flag in (False, True))
    assert joint["joint"] and joint["probability"] < 0.7 < alone["probability"]


def test_spans_are_decoded_to_the_two_things_compared(span_reader):
    paragraphs = [{"title": name, "text": f"The {name} is grey."} for name in ("Red Boat", "Blue Kite")]
    questions = [{"question": f"Which is {word}, Red Boat or Blue Kite?"} for word in ("older", "younger")]
    corpus = dpl.load([{"paragraphs": paragraphs, "questions": [*questions, {"question": "What colour?"}]}])
    reader = replace(span_reader, extractor=None, reads_evidence=False)
    older, younger, other = reader.answer(corpus, joint=True)
    names = poles(*next(corpus.questions()))
    assert {names.read(record["answer"]) for record in (older, younger)} == {"Red Boat", "Blue Kite"}
    assert (older["joint"], other["joint"]) == (True, False)
    assert other["answer"] == reader.answer(corpus, joint=False)[2]["answer"]


@pytest.mark.parametrize("seed", range(15))
def test_chains_are_decoded_as_by_trying_every_set_of_answers(seed):
    """Questions 4, 5 and 6 are the opposites of 0, 1 and 2."""
    generator = np.random.default_rng(seed)
    probabilities = generator.dirichlet([2, 1, 0.5], size=7)
    triples = [generator.choice(7, 3, replace=False).tolist() for _ in range(4)]

    def is_consistent(said):
        opposed = all(said[n + 4] == [1, 0, 2][said[n]] for n in range(3))
        return opposed and all(said[a] != 0 or said[b] == said[c] for a, b, c in triples)

    possible = filter(is_consistent, itertools.product(range(3), repeat=7))
    best = max(possible, key=lambda said: probabilities[range(7), said].prod())
    members = {("d", n): asked(own, n % 4, n >= 4) for n, own in enumerate(probabilities)}
    answers = agree(members, [Link("transitive", "d", (a, b), c) for a, b, c in triples])
    assert [answer.value for answer in answers.values()] == [LABELS[n] for n in best]


def test_a_chain_in_the_input_is_found_by_its_wording(tiny, what_ifs, monkeypatch):
    sureness = {
        ("rain", "mud"): [0.9, 0.05, 0.05],
        ("mud", "dust"): [0.1, 0.8, 0.1],
        ("rain", "dust"): [0.5, 0.3, 0.2],
    }
    beliefs = {f"suppose {a} happens, how will it affect {b}.": p for (a, b), p in sureness.items()}
    reader = train_reader(what_ifs(), epochs=1, **tiny)
    monkeypatch.setattr(
        reader.head,
        "forward",
        lambda xs: [OneOf(LABELS, torch.tensor(beliefs[x.question]).log()) for x in xs],
    )
    records = reader.answer([{"context": "Rain falls.", "question": text} for text in beliefs])
    assert [(r["answer_alone"], r["answer"]) for r in records] == [
        ("more",) * 2,
        ("less",) * 2,
        ("more", "less"),
    ]


def test_opposites_agree_though_their_options_come_in_another_order(tiny, colours):
    reader = train_reader(colours(2, options=True), epochs=1, **tiny)
    rows = [("Which is more red?", ["boat", "kite"]), ("Which is less red?", ["kite", "boat"])]
    records = reader.answer([{"context": "The boat is red.", "question": q, "options": o} for q, o in rows])
    assert {record["answer"] for record in records} == {"boat", "kite"} and records[0]["joint"]
