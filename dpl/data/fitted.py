"""What `run.json` holds, beside the settings."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Model:
    """All the numbers that labelling needs, so that a stored run does not depend on today's presets."""

    weights: dict[str, float]
    # The preset's own functions and factors, with the weights that pick what costly functions are shown.
    priors: dict[str, float]
    # The preset's fitted numbers: see docs/model.md. Empty in a run of format 1, which has to be refitted.
    calibration: dict[str, Any]
    pivots: dict[str, float] = field(default_factory=dict)  # The value at which a function says nothing.
    size_shift: list[float] = field(default_factory=list)  # Added to the log-odds of 1, 2, … sentences.
    classifier: str | None = None  # Its kind, if one was trained.


@dataclass(frozen=True)
class Round:
    objective: float  # Per question.
    change: float  # How many sentences' worth of probability moved, per question.
    weights: dict[str, float]


@dataclass(frozen=True)
class Summary:
    evidence_size: float
    rounds: list[Round]
    converged: bool
    standing_aside: list[str]  # Functions and factors made for other languages.
    built_in: list[str]
    models: dict[str, str]  # Revisions, by name.
    gold: list[list[str]]  # The keys of the questions that were clamped.
    seconds: float
    # For each of the user's functions, what tells it from another of the same name.
    signatures: dict[str, Any] = field(default_factory=dict)
    asked: dict[str, int] = field(default_factory=dict)  # How many questions each costly function was asked.
    usage: dict[str, dict[str, Any]] = field(default_factory=dict)  # A judge's calls, tokens and abstentions.
