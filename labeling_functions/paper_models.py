"""The labeling functions of Wang et al. (2019) that ask a neural model."""

import random
from itertools import pairwise
from typing import Any

import numpy as np

import dpl

from .batches import by_question

INFERENCE_MODEL = "cross-encoder/nli-MiniLM2-L6-H768"
SENTIMENT_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
LEAST_REWARD = 0.1


@dpl.labeling_function(weight=0.5, batch=True, shortlist=4, languages=["en"])
def reader_reward(instances: list[dpl.Instance]) -> list[dpl.Vote]:
    """Given sampled sets of sentences, a reader does best on those that hold this one."""
    groups = by_question(instances)
    samples = [_sample_sets(group) for group in groups]
    passages = [(xs[0].question.text, " ".join(x.sentence.text for x in xs)) for s in samples for xs in s]
    readings = iter(instances[0].models.read(passages))
    votes = []
    for group, sets in zip(groups, samples, strict=True):
        rewards = [max(map(next(readings).probability, _wordings(group[0]))) for _ in sets]
        # Regression shares the rewards out, so that a sentence gains little from good company.
        shares = np.linalg.lstsq([[float(x in xs) for x in group] for xs in sets], rewards)[0]
        bar = max(shares.max() / 2, LEAST_REWARD)
        votes += [dpl.EVIDENCE if share >= bar else dpl.ABSTAIN for share in shares]
    return votes


def _wordings(x: dpl.Instance) -> list[str | None]:
    """What a reader should answer. To a yes-or-no question, any answer will do."""
    question = x.question
    return [answer.text for answer in question.stated + question.aliases] if question.stated else [None]


def _sample_sets(group: list[dpl.Instance]) -> list[list[dpl.Instance]]:
    """Random pairs that chain every sentence, each in document order. The question's text is the seed."""
    shuffled = random.Random(group[0].question.text).sample(group, len(group))
    return [sorted(pair, key=lambda x: x.sentence.index) for pair in pairwise(shuffled)] or [group]


@dpl.labeling_function(weight=0.5)
def paraphrase_similarity(x: dpl.Instance) -> dpl.Vote:
    """The sentence embeddings of the question and the sentence have a cosine of 0.4 or more."""
    return dpl.EVIDENCE if x.question.embedding @ x.sentence.embedding >= 0.4 else dpl.ABSTAIN


@dpl.labeling_function(weight=0.3, batch=True)
def word_similarity(instances: list[dpl.Instance]) -> list[dpl.Vote]:
    """The mean word vectors of the question and the sentence have a cosine of 0.3 or more."""
    models = instances[0].models
    questions = models.word_vectors([x.question.text for x in instances])
    sentences = models.word_vectors([x.sentence.text for x in instances])
    return [dpl.EVIDENCE if cosine >= 0.3 else dpl.ABSTAIN for cosine in (questions * sentences).sum(1)]


@dpl.labeling_function(weight=0.2, batch=True, languages=["en"])
def same_sentiment(instances: list[dpl.Instance]) -> list[dpl.Vote]:
    """The question and the sentence are both positive, or both negative."""
    models = instances[0].models
    questions = models.classify([x.question.text for x in instances], SENTIMENT_MODEL)
    sentences = models.classify([x.sentence.text for x in instances], SENTIMENT_MODEL)
    return [
        dpl.EVIDENCE if _likeliest(question) == _likeliest(sentence) else dpl.ABSTAIN
        for question, sentence in zip(questions, sentences, strict=True)
    ]


@dpl.labeling_function(weight=0.4, batch=True, shortlist=4, languages=["en"])
def inference(instances: list[dpl.Instance]) -> list[dpl.Vote]:
    """The sentence entails the question, put as a statement with its answer, or contradicts it."""
    pairs = [(x.sentence.text, x.query.as_sentence(_closest_statement(x))) for x in instances]
    votes = {"entailment": dpl.EVIDENCE, "neutral": dpl.ABSTAIN, "contradiction": dpl.NOT_EVIDENCE}
    return [votes[_likeliest(p)] for p in instances[0].models.classify(pairs, INFERENCE_MODEL)]


def _closest_statement(x: dpl.Instance) -> Any:
    """Of an answer in several parts, the one that this sentence is likeliest to support."""
    return max(x.query.statements, key=lambda part: (x.overlap(part), -len(part.words)))


def _likeliest(probabilities: dict[str, float]) -> str:
    return max(probabilities, key=probabilities.__getitem__)
