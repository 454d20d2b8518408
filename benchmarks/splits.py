"""Which files are tuned on and which are only reported on."""

import random
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import dpl
from dpl.data.corpus import Corpus
from dpl.data.documents import Document, Key

XQUAD_TUNE_PARAGRAPHS = 120  # The first 24 of its 48 articles.
MULTIRC_TUNE_PASSAGES = 100  # Enough to fit thirty weights, and quick to score with transformers.


def tune_sets(data: Path) -> dict[str, Corpus]:
    multirc = dpl.load(data / "multirc/train.json")
    return {
        "multirc": subset(multirc, random.Random(0).sample(multirc.documents, MULTIRC_TUNE_PASSAGES)),
        "hotpotqa": dpl.load(data / "hotpotqa/train-500.hf.json"),
        "xquad-en": _xquad(data, "en", slice(XQUAD_TUNE_PARAGRAPHS)),
        "xquad-de": _xquad(data, "de", slice(XQUAD_TUNE_PARAGRAPHS)),
    }


REPORT_SETS = ("multirc", "hotpotqa-a", "hotpotqa-b", "xquad-en", "xquad-de")


def report_set(data: Path, name: str) -> Corpus:
    family, _, part = name.partition("-")
    if family == "xquad":
        return _xquad(data, part, slice(XQUAD_TUNE_PARAGRAPHS, None))
    return dpl.load(
        data / ("multirc/dev.json" if family == "multirc" else f"hotpotqa/dev-{part}-300.hf.jsonl")
    )


def subset(corpus: Corpus, documents: Iterable[Document]) -> Corpus:
    kept = tuple(documents)
    keys = [Key(document.id, question.id) for document in kept for question in document.questions]
    return replace(corpus, documents=kept, gold={key: corpus.gold[key] for key in keys}, order=())


def _xquad(data: Path, language: str, part: slice) -> Corpus:
    corpus = dpl.load(data / f"xquad/xquad.{language}.json", language=language)
    return subset(corpus, corpus.documents[part])
