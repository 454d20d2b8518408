"""Read the passages and questions that native documents and table rows have in common."""

import re
from collections.abc import Callable, Container
from itertools import starmap
from typing import Any

from dpl.errors import DplError
from dpl.formats import choices, limits, options
from dpl.formats.columns import USUAL_NAMES, Columns, candidates, find, missing, say_picks
from dpl.formats.drafts import Passage, QuestionDraft
from dpl.formats.fields import (
    as_id,
    as_list,
    as_string,
    as_text,
    as_texts,
    at,
    is_blank,
    list_cell,
    normal,
    show,
)
from dpl.formats.metadata import meta
from dpl.text import markup

_TEXT_NAMES = ("text", "content", "page_content", "contents", "paragraph_text", "passage_text", "passage")
_ID_NAMES = ("id", "_id", "doc_id", "document_id", "passage_id", "chunk_id", "pid", "idx")
# By the custom of QA data sets, a list under one of these names gives other wordings, not parts.
_WORDINGS = ("answers", "golden_answers", "gold_answers", "ground_truths")
# Names that mean the answer only beside options.
_CORRECT_OPTION = re.compile("correct(_option|_choice)?|answer_letter|solution|key|label|gold|target")


def passage(text: Any, sentences: Any = None, title: Any = None, id: Any = None) -> Passage:
    if text is None and sentences is None:
        raise DplError("there is no `text` and no `sentences`.")
    result = Passage(title="" if title is None else as_text(title, "title"), id=as_id(id))
    if text is not None:
        result.text = as_string(text, "text")
        if sentences is None and markup.is_html(text):
            limits.check(len(text), limits.DOCUMENT_CHARACTERS, "characters")
            limits.check(text.count("<"), limits.TAGS, "HTML tags")
            result.text, result.html = markup.visible_text(text), text
            choices.say(
                "HTML was read as the text that it shows, and the labels' spans count in that text. "
                "To keep the tags, give `sentences`."
            )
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


def columns_of(
    record: dict[str, Any], columns: Columns, fields: Container[str] = USUAL_NAMES
) -> dict[str, str]:
    """The column for each of a question's fields, with every pick said aloud."""
    found = {field: name for field, name in find(record, columns).items() if field in fields}
    if "answer" not in found and "answer" not in columns and ("options" in found or options.columns(record)):
        marks = (
            name
            for name in record
            if _CORRECT_OPTION.fullmatch(normal(name)) and isinstance(record[name], str)
        )
        if mark := next((name for name in marks if not record[name].strip().isdigit()), None):
            found["answer"] = mark
    if "text" in found and is_blank(
        record[found["text"]]
    ):  # DeepEval has both kinds of context, and may fill one.
        lists = (
            name for name in candidates(record, columns)["text"] if isinstance(list_cell(record[name]), list)
        )
        found["text"] = next((name for name in lists if record[name]), found["text"])
    if "question" not in found and columns.get("question") != "":
        unread = meta(record, set(found.values())).items()
        if "answer" not in found or "question" in columns or any(starmap(_seems_a_question, unread)):
            raise missing("question", record, columns)
    say_picks(record, found, columns)
    return found


def _seems_a_question(name: str, value: Any) -> bool:
    """If none does, an answer with no question is a claim."""
    return isinstance(value, str) and bool(
        re.search("quest|query", normal(name)) or re.search(r"[?？؟]\s*$", value)
    )


def question(record: dict[str, Any], values: dict[str, Any], found: Columns) -> QuestionDraft:
    """`found` maps fields to the names in `record`, and `values` maps them to their values."""
    text = as_string("" if values.get("question") is None else values["question"], "question")
    offered = options.read(values.get("options") or [record[name] for name in options.columns(record)])
    offered = offered or options.in_question(text, values.get("answer"))
    aliases = as_texts(values.get("aliases"), "aliases")
    answers = None
    if "answer" in values:
        given = as_texts(values["answer"], "answer")
        answers = tuple(part for answer in given for part in options.chosen(answer, offered))
        if normal(found["answer"]) in _WORDINGS and not (
            len(answers) > 1 and {*answers} <= {*offered.values()}
        ):
            if len(answers) > 1:
                choices.say(
                    f"A list under {found['answer']!r} was read as one answer and its other wordings. "
                    "If it gives parts that all need support, name the column `answer`."
                )
            answers, aliases = answers[:1], answers[1:] + aliases
    evidence = values.get("evidence")
    alternatives = as_list(values.get("gold_alternatives") or [], "gold_alternatives")
    if not all(isinstance(alternative, list) for alternative in alternatives):
        raise DplError(f"`gold_alternatives` must be a list of lists, not {show(alternatives)}.")
    if answers and not text.strip():
        choices.say(
            "An answer with no question was read as a claim. "
            "Name a column of questions with --column question=NAME."
        )
    return QuestionDraft(
        text,
        answers,
        record,
        id=as_id(values.get("question_id")),
        aliases=aliases,
        options=tuple(offered.values()),
        meta=meta(record, set(found.values())),
        evidence=evidence if evidence is None or isinstance(evidence, list) else [evidence],
        evidence_text=values.get("evidence_text"),
        may_be_hidden=not "".join(answers or ()).strip(),
        alternatives=alternatives,
        unseen=as_list(values.get("gold_unseen") or [], "gold_unseen"),
        evidence_field=found.get("evidence", "dpl_evidence" if "evidence" in record else "evidence"),
    )
