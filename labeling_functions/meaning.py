"""Matches in meaning, from pretrained models. A preset asks these only about queries that are in doubt."""

import math

import dpl

INFERENCE_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"


@dpl.labeling_function(kind="score", shortlist=24)
def embedding_similarity(x: dpl.Instance) -> float:
    """The sentence is close in meaning to the question and the answer."""
    return float(x.sentence.embedding @ x.query.embedding)


@dpl.labeling_function(kind="score", shortlist=4)
def reranker(x: dpl.Instance) -> float:
    """A search reranker finds the sentence relevant to the question and answer."""
    return x.relevance()


@dpl.labeling_function(kind="score", batch=True, shortlist=4, languages=["en"])
def settles_statement(instances: list[dpl.Instance]) -> list[float]:
    """An inference model finds that the sentence proves or disproves the answer."""
    pairs = [(x.sentence.titled, _hypothesis(x)) for x in instances]
    readings = instances[0].models.classify(pairs, INFERENCE_MODEL)
    # Only where the answer is a bare verdict can a sentence support it by contradicting the question.
    return [
        math.log(1e-3 + p["entailment"] + p["contradiction"] * (not x.query.stated))
        for x, p in zip(instances, readings, strict=True)
    ]


def _hypothesis(x: dpl.Instance) -> str:
    if not x.query.stated:
        return x.question.text
    return x.query.as_sentence(max(x.query.stated, key=lambda part: (x.overlap(part), -len(part.words))))
