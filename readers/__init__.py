"""Readers that answer from the evidence, and do not contradict themselves when a question is turned round."""

from .augmentation.growing import augment, opposite_questions
from .augmentation.rules import rule
from .augmentation.suggestions import suggest_pairs
from .opposites import opposite
from .scoring import Consistency, consistency

__all__ = [
    "Consistency",
    "augment",
    "consistency",
    "opposite",
    "opposite_questions",
    "rule",
    "suggest_pairs",
]
