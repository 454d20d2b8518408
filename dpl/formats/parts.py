"""Read the passages and questions that native documents and table rows have in common."""

import re
from collections.abc import Callable
from string import ascii_uppercase
from typing import Any

from dpl.errors import DplError
from dpl.formats import limits
from dpl.formats.columns import Columns, missing
from dpl.formats.drafts import Passage, QuestionDraft
from dpl.formats.fields import as_id, as_list, as_string, as_text, as_texts, at, normal, show
from dpl.formats.metadata import meta

_TEXT_NAMES = ("text", "content", "page_content", "contents", "paragraph_text", "passage_text", "passage")
_ID_NAMES = ("id", "_id", "doc_id", "document_id", "passage_id", "chunk_id", "pid", "idx")
# By the custom of QA data sets, a list under one of these names gives other wordings, not parts.
_WORDINGS = ("answers", "golden_answers", "gold_answers", "ground_truths")


def passage(text: Any, sentences: Any = None, title: Any = None, id: Any = None) -> Passage:
    if text is None and sentences is None:
        raise DplError("there is no `text` and no `sentences`.")
    result = Passage(title="" if title is None else as_text(title, "title"), id=as_id(id))
    if text is not None:
        result.text = as_string(text, "text")
    if sentences is not None:
        limits.check_document(len(as_list(sentences, "sentences")), 0)
        items = [s if isinstance(s, dict) else {"text": s} for s in sentences]
        result.sentences = [as_string(item.get("text"), "sentences") for item in items]
        result.sentence_meta = [meta(item, ("text", "label")) for item in items]
    return result


def passages(items: list[Any]) -> list[Passage]:
    limits.check(len(items), limits.SENTENCES, "paragraphs")
    return each(items, "paragraph", _paragraph)


def _paragraph(item: Any) -> Passage:
    if not isinstance(item, dict):
        return passage(None, item) if isinstance(item, list) else passage(item or "")
    text, id = (next((n for n in names if n in item), names[0]) for names in (_TEXT_NAMES, _ID_NAMES))
    result = passage(item.get(text), item.get("sentences"), item.get("title"), item.get(id))
    result.meta = meta(item, (text, id, "sentences", "title", "label"))
    return result


def each(items: list[Any], noun: str, read: Callable[[Any], Any]) -> list[Any]:
    """Read every item, and name the one that fails."""
    if noun == "question":
        limits.check_document(0, len(items))
    results = []
    for number, item in enumerate(items, 1):
        with at(f"{noun} {number}"):
            results.append(read(item))
    return results


def check_asked(record: dict[str, Any], found: Columns, columns: Columns) -> None:
    """An answer with no question is a claim, unless the question seems to be there under another name."""
    if "question" in found or columns.get("question") == "":
        return
    unread = meta(record, set(found.values()))
    seems_asked = any(
        isinstance(value, str)
        and (re.search("quest|query", normal(name)) or value.rstrip().endswith(("?", "？")))
        for name, value in unread.items()
    )
    if seems_asked or "answer" not in found or "question" in columns:
        raise missing("question", record, columns)


def question(record: dict[str, Any], values: dict[str, Any], found: Columns) -> QuestionDraft:
    """`found` maps fields to the names in `record`, and `values` maps them to their values."""
    options = values.get("options")
    options = as_texts(options.get("text") if isinstance(options, dict) else options, "options")
    aliases = as_texts(values.get("aliases"), "aliases")
    answers = None
    if "answer" in values:
        answers = tuple(_option(answer, options) for answer in as_texts(values["answer"], "answer"))
        if normal(found["answer"]) in _WORDINGS:
            answers, aliases = answers[:1], answers[1:] + aliases
    evidence = values.get("evidence")
    alternatives = as_list(values.get("gold_alternatives") or [], "gold_alternatives")
    if not all(isinstance(alternative, list) for alternative in alternatives):
        raise DplError(f"`gold_alternatives` must be a list of lists, not {show(alternatives)}.")
    return QuestionDraft(
        as_string("" if values.get("question") is None else values["question"], "question"),
        answers,
        record,
        id=as_id(values.get("question_id")),
        aliases=aliases,
        options=options,
        meta=meta(record, set(found.values())),
        evidence=evidence if evidence is None or isinstance(evidence, list) else [evidence],
        alternatives=alternatives,
        unseen=as_list(values.get("gold_unseen") or [], "gold_unseen"),
        evidence_field=found.get("evidence", "dpl_evidence" if "evidence" in record else "evidence"),
    )


def _option(answer: str, options: tuple[str, ...]) -> str:
    if not options or answer in options:
        return answer
    if re.fullmatch("[0-9]", answer) and int(answer) <= len(options):
        raise DplError(
            f"the answer {answer} is not an option, and as a position it could count from 0 or from 1. "
            "Give the option's text or its letter."
        )
    is_letter = len(answer) == 1 and answer in ascii_uppercase[: len(options)]
    return lettered(answer, options) if is_letter else answer


def lettered(letter: Any, options: tuple[str, ...]) -> str:
    by_letter = dict(zip(ascii_uppercase, options, strict=False))
    if (option := by_letter.get(as_string(letter, "answer").strip().upper())) is None:
        raise DplError(f"the answer {show(letter)} is not the letter of one of {len(options)} options.")
    return option
