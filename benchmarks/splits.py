"""Which files are tuned on and which are only reported on."""

import json
import random
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import dpl
from dpl.data.corpus import Corpus
from dpl.data.documents import Document, Key

XQUAD_TUNE_PARAGRAPHS = 120  # The first 24 of its 48 articles.
# Samples, so that no corpus takes most of the time.
_TUNE_DOCUMENTS = {"multirc": 120, "entailmentbank": 400}

DOMAINS = ("clapnq", "contractnli", "entailmentbank", "expmrc", "qed", "quotesum", "scifact", "wice")
READING = ("multirc", "hotpotqa-a", "hotpotqa-b", "xquad-en", "xquad-de")
TUNE_SETS = (*DOMAINS, "multirc", "hotpotqa", "xquad-en", "xquad-de")
REPORT_SETS = (*DOMAINS, *READING)
SUPPORT = ("lfqa", "scifact", "wice")

Verdicts = dict[Key, list[str]]


def tune_set(data: Path, name: str) -> Corpus:
    if name.startswith("xquad"):
        return _xquad(data, name, slice(XQUAD_TUNE_PARAGRAPHS))
    files = {"multirc": ["multirc/train.json"], "hotpotqa": ["hotpotqa/train-500.hf.json"]}
    corpus = dpl.load(*(data / file for file in files.get(name, [f"domains/{name}.tune.jsonl"])))
    if name in _TUNE_DOCUMENTS:
        return subset(corpus, random.Random(0).sample(corpus.documents, _TUNE_DOCUMENTS[name]))
    return corpus


def report_set(data: Path, name: str) -> Corpus:
    if name.startswith("xquad"):
        return _xquad(data, name, slice(XQUAD_TUNE_PARAGRAPHS, None))
    if name.startswith("hotpotqa"):
        return dpl.load(data / f"hotpotqa/dev-{name[-1]}-300.hf.jsonl")
    return dpl.load(data / ("multirc/dev.json" if name == "multirc" else f"domains/{name}.report.jsonl"))


def support_set(data: Path, name: str, part: str) -> tuple[Corpus, Verdicts]:
    """Long answers are given as lists of the statements that their labellers judged."""
    lines = (data / f"support/{name}.{part}.jsonl").read_text(encoding="utf-8").splitlines()
    records, verdicts = list(map(json.loads, lines)), {}
    for record in records:
        for question in record["questions"]:
            judged = question.get("gold_statements") or [
                {"text": question["answer"], "support": question["gold_support"]}
            ]
            question["answer"] = [statement["text"] for statement in judged]
            verdicts[Key(record["id"], question["id"])] = [statement["support"] for statement in judged]
    return dpl.load(records, language="en"), verdicts


def family(name: str) -> str:
    """A corpus, and whatever is made from it, is left out as one."""
    return name.replace("-", " ").split()[0]


def subset(corpus: Corpus, documents: Iterable[Document]) -> Corpus:
    kept = tuple(documents)
    keys = [Key(document.id, question.id) for document in kept for question in document.questions]
    gold = {key: corpus.gold[key] for key in keys if key in corpus.gold}
    return replace(corpus, documents=kept, gold=gold, order=())


def first(corpus: Corpus, questions: int) -> Corpus:
    """Whole documents, until there are that many questions."""
    kept, count = [], 0
    for document in corpus.documents:
        if count < questions:
            kept.append(document)
            count += len(document.questions)
    return subset(corpus, kept)


def _xquad(data: Path, name: str, part: slice) -> Corpus:
    language = name.partition("-")[2]
    corpus = dpl.load(data / f"xquad/xquad.{language}.json", language=language)
    return subset(corpus, corpus.documents[part])
