"""The options of a multiple-choice question, and the one that an answer's letter stands for."""

import re
from string import ascii_uppercase, digits
from typing import Any

from dpl.errors import DplError
from dpl.formats.fields import as_text, as_texts, normal, show, squeezed

Options = dict[str, str]  # Each one's text by its label, in order.

_COLUMN = re.compile(r"(?:(?:option|choice|opt|op|answer)_?)?([a-j])|(?:option|choice|opt|ending)_?(\d)")
_MARK = r"(?:(?:option|choice|answer:?)\s+)?[(\[]?([a-z])[)\].:]{0,2}"
_LETTERS = re.compile(rf"{_MARK}(?:(?:\s*[,;/&]\s*|\s+and\s+|\s+){_MARK})*", re.IGNORECASE)
_LETTER_AND_TEXT = re.compile(r"\(?([A-Za-z])[).:]\s*(.+)", re.DOTALL)
_IN_QUESTION = re.compile(r"(?:^|\s)(?:\(([A-Ja-j])\)|([A-J])[.)](?=\s))")


def columns(names: Any) -> list[str]:
    """The columns that hold an option each, such as A to D, or option_1 to option_4."""
    marked = {match[1] or match[2]: name for name in names if (match := _COLUMN.fullmatch(normal(name)))}
    marks = "".join(sorted(marked))
    is_series = len(marks) > 1 and ("abcdefghij".startswith(marks) or (marks in digits and marks[0] in "01"))
    return [marked[mark] for mark in marks] if is_series else []


def read(value: Any) -> Options:
    """From a list of texts or of objects, an object of lists, or an object of texts by label."""
    labels: Any = None
    if isinstance(value, dict):
        labels, value = (
            (value.get("label"), value["text"]) if "text" in value else (list(value), [*value.values()])
        )
    elif (
        isinstance(value, list) and value and all(isinstance(item, dict) and "text" in item for item in value)
    ):
        labels, value = [item.get("label") for item in value], [item["text"] for item in value]
    texts = [
        "" if item is None else as_text(item, "options")
        for item in (value if isinstance(value, list) else [value])
    ]
    labels = [label.upper() for label in as_texts(labels, "label")] if isinstance(labels, list) else []
    if len(set(labels)) != len(texts):
        labels = [*ascii_uppercase, *(f"#{number}" for number in range(len(ascii_uppercase), len(texts)))]
    return {label: text for label, text in zip(labels, texts, strict=False) if text.strip()}


def in_question(question: str, answer: Any) -> Options:
    """Options that are written after the question, where the answer is only a letter."""
    if not isinstance(answer, str) or not _LETTERS.fullmatch(answer.strip()):
        return {}
    _, *pieces = _IN_QUESTION.split(question)
    labels = [(bracketed or bare).upper() for bracketed, bare in zip(pieces[::3], pieces[1::3], strict=True)]
    if len(labels) < 2 or not ascii_uppercase.startswith("".join(labels)):
        return {}
    return {
        label: re.sub(r"[,;]? or$|[,;?]$", "", text.strip())
        for label, text in zip(labels, pieces[2::3], strict=True)
    }


def chosen(answer: str, options: Options) -> tuple[str, ...]:
    """The texts that an answer stands for. An answer that is no option's label stands for itself."""
    given = squeezed(answer)
    if not options or answer in options.values():
        return (answer,)
    by_text = {squeezed(text).casefold(): text for text in options.values()}
    if given.casefold() in by_text:
        return (by_text[given.casefold()],)
    if given.upper() in options:
        return (options[given.upper()],)
    if _LETTERS.fullmatch(given):
        return tuple(lettered(letter, options) for letter in re.findall(r"\b[A-Z]\b", given.upper()))
    if given.isalpha() and list(given) == sorted(set(given)) and set(given) <= options.keys():  # As in "AC".
        return tuple(map(options.__getitem__, given))
    if (match := _LETTER_AND_TEXT.fullmatch(given)) and match[2].casefold() in by_text:
        return (by_text[match[2].casefold()],)
    if re.fullmatch(r"[0-9](\.0)?", given) and int(given[0]) <= len(options):
        raise DplError(
            f"the answer {answer} is not an option, and as a position it could count from 0 or from 1. "
            "Give the option's text or its letter."
        )
    return (answer,)


def lettered(letter: str, options: Options) -> str:
    if (option := options.get(letter.strip(" ().").upper())) is None:
        raise DplError(f"the answer {show(letter)} is not the letter of one of {len(options)} options.")
    return option
