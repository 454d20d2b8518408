"""What a sentence is like, whatever the question."""

import math

import dpl

PRONOUNS = frozenset({"he", "she", "it", "they", "his", "her", "its", "their"})


@dpl.labeling_function(kind="score")
def short_sentence(x: dpl.Instance) -> float:
    """A long sentence shares words by chance, so at equal overlap the shorter is likelier."""
    return -math.log(max(len(x.sentence.words), 6))


@dpl.labeling_function
def opens_text(x: dpl.Instance) -> dpl.Vote:
    """A text's first sentence introduces what the rest refers to."""
    return dpl.EVIDENCE if x.sentence.index == 0 and x.document.kind == "text" else dpl.ABSTAIN


@dpl.labeling_function(languages=["en"])
def opens_with_pronoun(x: dpl.Instance) -> dpl.Vote:
    """A pronoun stands where a name would have matched, so shared words undersell the sentence."""
    return dpl.ABSTAIN if PRONOUNS.isdisjoint(x.sentence.words[:4]) else dpl.EVIDENCE
