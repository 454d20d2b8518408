"""Limits on input, far above real use, past which a file is refused before it can fill the memory."""

from typing import Any

from dpl.errors import DplError

SENTENCE_CHARACTERS = 100_000  # Also for a question, an answer and an option.
DOCUMENT_CHARACTERS = 10_000_000
SENTENCES = 50_000  # Also for paragraphs.
LINES = 500_000  # In a text that is to be split.
TAGS = 100_000  # In HTML.
QUESTIONS = 20_000
PAIRS = 50_000_000  # A document's sentences times its questions.
NESTING = 100
RECORD_CHARACTERS = 100_000_000  # A JSON value or a table's line, which is parsed whole.
# An archive may unpack to this many bytes, or to this many times its own size if that is more.
UNPACKED_BYTES, EXPANSION = 100_000_000, 200


def check(
    count: int, limit: int, unit: str, owner: str = "the document", remedy: str = "Split it into several."
) -> None:
    if count > limit:
        raise DplError(f"{owner} has {count:,} {unit}, and the limit is {limit:,}. {remedy}")


def check_document(sentences: int, questions: int) -> None:
    check(sentences, SENTENCES, "sentences")
    check(questions, QUESTIONS, "questions")
    check(sentences * questions, PAIRS, "pairs of a sentence and a question")


def check_nesting(value: Any) -> None:
    level = [value] if isinstance(value, list | dict) else []
    for _ in range(NESTING):
        if not level:
            return
        contents = (outer.values() if isinstance(outer, dict) else outer for outer in level)
        level = [item for items in contents for item in items if isinstance(item, (list, dict))]
    if level:
        raise too_deep()


def too_deep() -> DplError:
    return DplError(f"the data is nested too deeply: the limit is {NESTING} levels.")


def too_long() -> DplError:
    return DplError(
        f"the record is longer than the limit of {RECORD_CHARACTERS:,} characters. "
        "Write JSON Lines, with a document or a question a line."
    )
