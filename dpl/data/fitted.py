"""What `run.json` holds, beside the settings."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Model:
    """All the numbers that labelling needs, so that a stored run does not depend on today's presets."""

    weights: dict[str, float]
    screen: dict[str, float]  # Picks candidates.
    shortlist_screen: dict[str, float]  # Picks the sentences that slow functions see.
    sizes: list[float]  # The share of questions with 1, 2, … sentences.
    multipliers: list[float]
    support: dict[str, float] = field(default_factory=dict)
    usual: dict[str, float] = field(default_factory=dict)
    classifier: str | None = None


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
