"""The choices that shape a run, stored with it."""

from dataclasses import dataclass

from dpl.errors import DplError

LARGEST_EVIDENCE = 10


@dataclass(frozen=True)
class Settings:
    preset: str = "default"
    language: str = "en"
    evidence_size: float | None = None
    seed: int = 0
    rounds: int = 8
    window: int = 8
    max_overlap: float = 0.5
    spacy_model: str | None = None

    def __post_init__(self) -> None:
        if self.evidence_size is not None and not 1 <= self.evidence_size <= LARGEST_EVIDENCE:
            raise DplError(
                f"the evidence size is a mean number of sentences from 1 to {LARGEST_EVIDENCE}, "
                f"not {self.evidence_size:g}."
            )
        for name, least in (("seed", 0), ("rounds", 0), ("window", 1)):
            if getattr(self, name) < least:
                raise DplError(f"{name} must be {least} or more, not {getattr(self, name)}.")
        if not 0 < self.max_overlap <= 1:
            raise DplError(f"max_overlap is a ratio above 0 and up to 1, not {self.max_overlap:g}.")
