"""Find the sentences that support each answer, with no evidence labels."""

from dpl import conceptnet, snorkel
from dpl.corpus import Corpus
from dpl.errors import DplError
from dpl.factories import column, cross_encoder, keywords, matcher, regex, similarity
from dpl.formats import load
from dpl.functions import Factor, LabelingFunction, Vote, factor, labeling_function
from dpl.instance import Instance
from dpl.labels import Label

EVIDENCE, NOT_EVIDENCE, ABSTAIN = Vote.EVIDENCE, Vote.NOT_EVIDENCE, Vote.ABSTAIN

__all__ = [
    "ABSTAIN",
    "EVIDENCE",
    "NOT_EVIDENCE",
    "Corpus",
    "DplError",
    "Factor",
    "Instance",
    "Label",
    "LabelingFunction",
    "Vote",
    "column",
    "conceptnet",
    "cross_encoder",
    "factor",
    "keywords",
    "labeling_function",
    "load",
    "matcher",
    "regex",
    "similarity",
    "snorkel",
]
