"""Find the sentences that support each answer, with no evidence labels."""

from importlib import resources

from dpl import conceptnet, plugins, snorkel
from dpl.data.corpus import Corpus
from dpl.data.documents import Document, Key, Question
from dpl.data.labels import Citation, Label, Statement
from dpl.errors import DplError
from dpl.functions.decorators import (
    Factor,
    LabelingFunction,
    Verifier,
    Vote,
    factor,
    labeling_function,
    verifier,
)
from dpl.functions.document_view import DocumentView
from dpl.functions.factories import column, cross_encoder, keywords, matcher, regex, similarity
from dpl.functions.instance import Instance, Query
from dpl.functions.judge import llm_judge
from dpl.run import Extractor, Run, denoise, load_extractor, load_run
from dpl.search.loading import load
from dpl.search.reading import document_text

EVIDENCE, NOT_EVIDENCE, ABSTAIN = Vote.EVIDENCE, Vote.NOT_EVIDENCE, Vote.ABSTAIN

__all__ = [
    "ABSTAIN",
    "EVIDENCE",
    "NOT_EVIDENCE",
    "Citation",
    "Corpus",
    "Document",
    "DocumentView",
    "DplError",
    "Extractor",
    "Factor",
    "Instance",
    "Key",
    "Label",
    "LabelingFunction",
    "Query",
    "Question",
    "Run",
    "Statement",
    "Verifier",
    "Vote",
    "column",
    "conceptnet",
    "cross_encoder",
    "denoise",
    "document_text",
    "factor",
    "keywords",
    "labeling_function",
    "llm_judge",
    "load",
    "load_extractor",
    "load_run",
    "matcher",
    "plugins",
    "regex",
    "sample",
    "similarity",
    "snorkel",
    "verifier",
]


def sample() -> Corpus:
    """A small corpus written for this project, with model-labelled gold."""
    with resources.as_file(resources.files("dpl") / "sample.jsonl") as path:
        return load(path, language="en")


def __dir__() -> list[str]:
    """Completion offers the public names, and not the modules behind them."""
    return __all__
