"""What a sentence is like, whatever the question."""

import math

import dpl


@dpl.labeling_function(kind="score")
def short_sentence(x: dpl.Instance) -> float:
    """A long sentence shares words by chance, so at equal overlap the shorter is likelier."""
    return -math.log(max(len(x.sentence.words), 6))


@dpl.labeling_function
def opens_text(x: dpl.Instance) -> dpl.Vote:
    """A text's first sentence introduces what the rest refers to."""
    return dpl.EVIDENCE if x.sentence.index == 0 and x.document.kind == "text" else dpl.ABSTAIN
