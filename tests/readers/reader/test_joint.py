from dataclasses import replace

import pytest
import torch
from dpl_readers import augment, consistency, train_reader
from dpl_readers.model.heads import OneOf
from dpl_readers.model.joint import agree
from dpl_readers.opposites import Poles, poles

import dpl

LABELS = ("more", "less", "no effect")


def test_the_surer_question_decides():
    first, second = (OneOf(LABELS, torch.tensor(p).log()) for p in ([0.5, 0.4, 0.1], [0.8, 0.1, 0.1]))
    answers = agree([(first, False), (second, True)], Poles("effect", "more", "less", ("no effect",)))
    # more/less 0.05, less/more 0.32, no effect 0.01
    assert [(a.value, a.probability) for a in answers] == [
        (v, pytest.approx(0.32 / 0.38)) for v in ("less", "more")
    ]


def test_a_reader_that_always_says_more_no_longer_contradicts_itself(tiny, what_ifs):
    reader, corpus = train_reader(what_ifs(), epochs=5, **tiny), augment(what_ifs())
    assert consistency(reader.answer(corpus), corpus).v > 50
    assert consistency(reader.answer(corpus, joint=True), corpus).v == 0
    # An opposite that the input lacks is worded by the rules, and pulls against a sure answer.
    alone, joint = (reader.answer(what_ifs(), joint=flag)[0] for flag in (False, True))
    assert joint["joint"] and joint["probability"] < 0.7 < alone["probability"]


def test_spans_are_decoded_to_the_two_things_compared(span_reader):
    paragraphs = [{"title": name, "text": f"The {name} is grey."} for name in ("Red Boat", "Blue Kite")]
    questions = [{"question": f"Which is {word}, Red Boat or Blue Kite?"} for word in ("older", "younger")]
    corpus = dpl.load([{"paragraphs": paragraphs, "questions": [*questions, {"question": "What colour?"}]}])
    reader = replace(span_reader, run=None, reads_evidence=False)
    older, younger, other = reader.answer(corpus, joint=True)
    names = poles(*next(corpus.questions()))
    assert {names.read(record["answer"]) for record in (older, younger)} == {"Red Boat", "Blue Kite"}
    assert (older["joint"], other["joint"]) == (True, False)
    assert other["answer"] == reader.answer(corpus)[2]["answer"]
