"""Collections with their questions: the two public ones, and others pooled from the tuning files."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import dpl
from benchmarks.splits import tune_set

PUBLIC = ("emanual", "scifact")
POOLED = ("clapnq", "hotpotqa", "qed", "quotesum", "xquad-en")
_POOLED_QUESTIONS = 150


class Task(NamedTuple):
    documents: list[dict[str, Any]]
    questions: list[dict[str, Any]]  # Each has `gold`: pairs of a document's id and a sentence's number.


def public(data: Path, name: str, part: str) -> Task:
    """Every other query tunes, starting with the first."""
    documents, questions = (
        list(map(json.loads, (data / f"collections/{name}.{kind}.jsonl").read_bytes().splitlines()))
        for kind in ("collection", "queries")
    )
    return Task(documents, questions[part == "report" :: 2])


def tuning(data: Path, name: str) -> Task:
    return public(data, name, "tune") if name in PUBLIC else _pooled(tune_set(data, name))


def _pooled(corpus: dpl.Corpus) -> Task:
    """Every paragraph becomes a document, so that a question's own are among all the others'."""
    documents: dict[tuple[str, ...], dict[str, Any]] = {}
    questions = []
    for document, question in corpus.questions():
        places = []
        for paragraph in document.paragraphs:
            if "".join(sentences := [document.sentences[i].text for i in paragraph.sentences]).strip():
                record = {"id": str(len(documents)), "title": paragraph.title, "sentences": sentences}
                record = documents.setdefault(tuple(sentences), record)
            places += [[record["id"], number] for number in range(len(sentences))]
        if gold := [places[index] for index in corpus.gold.get(dpl.Key(document.id, question.id), ())]:
            questions.append(
                {"question": question.text, "answer": list(question.answers or ()), "gold": gold}
            )
    return Task(
        list(documents.values()),
        questions[:: max(len(questions) // _POOLED_QUESTIONS, 1)][:_POOLED_QUESTIONS],
    )
