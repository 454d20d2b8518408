"""Show by content that gold or a label was made for a question. Ids get handed out again."""

import hashlib
import json
import re
from collections.abc import Sequence
from typing import Any

from dpl.data.documents import Document, Key, Question
from dpl.errors import DplError
from dpl.formats.fields import as_texts, list_cell, show, squeezed

# What a spreadsheet turns a typed number or date into.
_REFORMATTED = re.compile(r"[\d\s.,:/%$€£+e-]*([a-z]{3}[\d\s/-]*)?( [ap]m)?")


def sentences_of(document: Document) -> list[str]:
    return [squeezed(sentence.text) for sentence in document.sentences]


def checksum(content: Any) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:12]


def sentences_checksum(document: Document) -> str:
    """The letter keeps a spreadsheet from taking it for a number."""
    return "k" + checksum(sentences_of(document))


def other_sentences(key: Key, detail: str = "") -> DplError:
    return DplError(
        f"the sentences of document {key.document_id!r} differ from those that this evidence was chosen "
        f"among{detail and f': {detail}'}. Use the same text, sentences and language for both."
    )


def check_question(question: Question, text: Any, answer: Any, in_spreadsheet: bool = False) -> None:
    if problem := difference(question, text, answer, in_spreadsheet):
        raise DplError(f"{problem}. Evidence belongs to the question and answer that it was chosen for.")


def difference(question: Question, text: Any, answer: Any, in_spreadsheet: bool = False) -> str | None:
    """How a question and its answer differ from these, if they do. What is not given cannot differ."""
    if text is not None and not _reads_as(as_texts(text, "question"), [question.text], in_spreadsheet):
        return f"the questions differ under the id {question.id!r}: {show(text)} and {show(question.text)}"
    given, answers = [part for part in as_texts(answer, "answer") if part.strip()], question.answers
    if not given or not answers:
        return None
    readings = [
        answers,
        [" | ".join(answers)],
        ["; ".join(answers)],
        *([alias] for alias in question.aliases),
    ]
    for parts in (given, as_texts(listed, "answer") if _is_texts(listed := list_cell(answer)) else given):
        if any(_reads_as(parts, reading, in_spreadsheet) for reading in readings):
            return None
    shown = (show(" | ".join(parts)) for parts in (given, answers))
    return f"the answers to question {question.id!r} differ: {' and '.join(shown)}"


def _is_texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _reads_as(given: Sequence[str], texts: Sequence[str], in_spreadsheet: bool) -> bool:
    found, expected = (sorted(map(plain_text, parts)) for parts in (given, texts))
    if found == expected or not in_spreadsheet or len(found) != 1 or len(expected) != 1:
        return found == expected
    try:
        return float(found[0].replace(",", ".")) == float(expected[0])
    except ValueError:
        return bool(re.search(r"\d", found[0]) and _REFORMATTED.fullmatch(found[0])) and bool(
            re.search(r"\d", expected[0]) and len(expected[0].split()) <= 3
        )


def plain_text(text: str) -> str:
    """Without case, and without the apostrophe that keeps a cell from being a formula."""
    return squeezed(text).casefold().lstrip("' ")
