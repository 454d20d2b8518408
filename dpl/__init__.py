"""Find the sentences that support each answer, with no evidence labels."""

from importlib import resources
from typing import TYPE_CHECKING, Any

from dpl import conceptnet, snorkel
from dpl.corpus import Corpus, Document, Key, Question
from dpl.errors import DplError
from dpl.factories import column, cross_encoder, keywords, matcher, regex, similarity
from dpl.formats import load
from dpl.functions import Factor, LabelingFunction, Vote, factor, labeling_function
from dpl.instance import Instance
from dpl.labels import Label
from dpl.run import Run
from dpl.storage import load_run

if TYPE_CHECKING:
    from dpl.pipeline import denoise

EVIDENCE, NOT_EVIDENCE, ABSTAIN = Vote.EVIDENCE, Vote.NOT_EVIDENCE, Vote.ABSTAIN

__all__ = [
    "ABSTAIN",
    "EVIDENCE",
    "NOT_EVIDENCE",
    "Corpus",
    "Document",
    "DplError",
    "Factor",
    "Instance",
    "Key",
    "Label",
    "LabelingFunction",
    "Question",
    "Run",
    "Vote",
    "column",
    "conceptnet",
    "cross_encoder",
    "denoise",
    "factor",
    "keywords",
    "labeling_function",
    "load",
    "load_run",
    "matcher",
    "regex",
    "sample",
    "similarity",
    "snorkel",
]


def sample() -> Corpus:
    """A small corpus written for this project, with model-labelled gold."""
    with resources.as_file(resources.files("dpl") / "sample.jsonl") as path:
        return load(path)


def __dir__() -> list[str]:
    """Completion offers the public names, and not the modules behind them."""
    return __all__


def __getattr__(name: str) -> Any:
    # Denoising needs torch, whose import takes seconds that `dpl --help` should not.
    if name == "denoise":
        from dpl.pipeline import denoise

        return denoise
    raise AttributeError(f"module 'dpl' has no attribute {name!r}")
