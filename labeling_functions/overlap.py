"""Words that a sentence shares with the question and its answer."""

import math

import dpl


@dpl.labeling_function(kind="score")
def word_overlap(x: dpl.Instance) -> float:
    """Rare words shared with the question and answer."""
    return x.overlap(x.query, "stems")


@dpl.labeling_function(kind="score")
def question_overlap(x: dpl.Instance) -> float:
    """Rare content words shared with the question."""
    return x.overlap(x.question)


@dpl.labeling_function(kind="score")
def fragment_overlap(x: dpl.Instance) -> float:
    """Parts of words shared with the question and answer, which survive typos and compounds."""
    return x.overlap(x.query, "fragments") / (len(x.sentence.fragments) + 10) ** 0.3


@dpl.labeling_function(kind="score")
def question_phrases(x: dpl.Instance) -> float:
    """Pairs of words shared with the question."""
    return x.overlap(x.question, "bigrams")


@dpl.labeling_function(kind="score")
def answer_phrases(x: dpl.Instance) -> float:
    """Pairs of words shared with the answer."""
    return x.overlap(x.answer, "bigrams")


@dpl.labeling_function(kind="score")
def answer_part_overlap(x: dpl.Instance) -> float | None:
    """How much of one part of the answer the sentence holds."""
    idf = x.document.idf()
    parts = [part for part in x.question.stated if part.terms]
    return max((x.overlap(p) / math.fsum(idf[term] for term in p.terms) for p in parts), default=None)


@dpl.labeling_function
def holds_answer(x: dpl.Instance) -> dpl.Vote:
    """The sentence holds the answer word for word."""
    return dpl.EVIDENCE if x.holds_answer else dpl.ABSTAIN


@dpl.labeling_function(kind="score")
def paragraph_overlap(x: dpl.Instance) -> float:
    """Rare words that the sentence's paragraph shares with the question and answer."""
    idf = x.document.idf()
    return math.fsum(idf[term] for term in x.sentence.paragraph.terms & x.query.terms)


@dpl.labeling_function(kind="score")
def neighbour_overlap(x: dpl.Instance) -> float:
    """The sentence before or after shares rare words with the question and answer."""
    paragraph, position = x.sentence.paragraph, x.sentence.position
    near = [paragraph.sentences[i] for i in (position - 1, position + 1) if 0 <= i < len(paragraph.sentences)]
    return max((x.question.instances[s.index].overlap(x.query) for s in near), default=0.0)
