"""Read any model's predictions, and show that they belong to the questions of a corpus."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import dpl

from ..logic.answers import words
from ..logic.links import Asked, Key, by_key

Row = tuple[str, dict[str, Any]]  # Its place, and its cells by their plain names.

_NAMES = {
    "document_id": "document_id doc_id docid",
    "question_id": "question_id questionid qid id",
    "question": "question question_text",
    "text": "context passage sentences",
    "probability": "probability confidence",
}
_PREDICTED = """prediction predicted_answer prediction_text predicted pred model_answer model_output
    generated_answer"""
# A data set keeps its correct answers under these, and a model may keep its own.
_EITHER = "answer answers"
# These hold no other model's answer. The second line is the rest of what `dpl answer` writes.
_KNOWN = f"""{_EITHER} {" ".join(_NAMES.values())} gold gold_answer correct_answer reference ground_truth
    evidence spans options answer_span joint answer_alone"""


class Prediction(NamedTuple):
    answers: tuple[str, ...]
    probability: float | None
    place: str


class Predictions:
    """The rows that are for questions of the corpus. `notes` say how they were matched and read."""

    def __init__(self, source: Any, corpus: dpl.Corpus, column: str | None = None) -> None:
        is_file = isinstance(source, str | PathLike)
        if is_file and any(
            Path(source).expanduser().resolve() == Path(s.path).resolve() for s in corpus.sources
        ):
            raise dpl.DplError(f"{source} is the corpus itself. Give the file of your model's answers first.")
        rows = list(_rows(source, column))
        if not rows:
            raise dpl.DplError(f"{source}: holds no predictions." if is_file else "there are no predictions.")
        self._matched = matched = list(_matched(rows, by_key(corpus)))
        if not matched:
            raise dpl.DplError(
                f"{rows[0][0]}: no prediction is for a question of this corpus. Check the ids."
            )
        self.columns = list(dict.fromkeys(name for _, cells in rows for name in cells))
        named = [name for name in _PREDICTED.split() if name in self.columns]
        if len(named) > 1 and not column:
            raise self.ambiguity(f"both `{named[0]}` and `{named[1]}` could hold the model's answers")
        self.column = _plain(
            column or next(iter(named), "answers" if "answer" not in self.columns else "answer")
        )
        # The columns that could hold the model's answers, if the chosen one holds the correct ones.
        self.rivals = [] if column or named else [name for name in self.columns if name not in _KNOWN.split()]
        self.notes = []
        if self.rivals or (named and not column and "answer" in self.columns):
            self.notes.append(f"The answers were read from `{self.column}`; --answer-column names another.")
        if strays := len(rows) - len(matched):
            self.notes.append(f"Left out, since the corpus lacks their questions: {strays:,} predictions.")
        if not any(_cell(cells, "question") for _, cells in rows):
            self.notes.append(
                "Predictions were matched by id alone. Add a `question` column to have it checked."
            )

    def answers(self) -> dict[Key, Prediction]:
        found = self.read(self.column)
        if len(found) > 1 and not any(prediction.answers for prediction in found.values()):
            raise dpl.DplError(f"{self._matched[0][1][0]}: this answer is empty, and so is every other.")
        return found

    def read(self, column: str) -> dict[Key, Prediction]:
        found: dict[Key, Prediction] = {}
        for key, (place, cells) in self._matched:
            if column not in cells:
                raise dpl.DplError(
                    f"{place}: has no {column.replace('answers', 'answer')}, only {', '.join(cells):.80}. "
                    "Name the column of the model's answers with --answer-column."
                )
            new = Prediction(_answers(place, cells[column]), _number(_cell(cells, "probability")), place)
            if (earlier := found.setdefault(key, new)).answers != new.answers:
                raise dpl.DplError(
                    f"{place}: question {key[1]!r} has another answer at {earlier.place}. Keep one."
                )
        return found

    def texts(self, column: str) -> dict[Key, str]:
        return {key: _text(cells.get(column)) for key, (_, cells) in self._matched}

    def ambiguity(self, cause: str) -> dpl.DplError:
        place = self._matched[0][1][0].rpartition(", ")[0]
        return dpl.DplError(f"{place}: {cause}. Name the column that does with --answer-column.")


def _rows(source: Any, column: str | None) -> Iterator[Row]:
    """Rows; or answers by id, as for SQuAD; or either under one key, as for HotpotQA."""
    if isinstance(source, Mapping):
        yield from _unpacked("predictions", source, column)
    elif not (isinstance(source, Sequence) and len(source) == 0):
        expected = ["document_id", "question_id", "qid", "prediction", "probability", *filter(None, [column])]
        for place, record in dpl.plugins.read_records(source, expected):
            yield from _unpacked(place, record, column)


def _unpacked(place: str, record: Any, column: str | None) -> Iterator[Row]:
    if not isinstance(record, Mapping):
        raise dpl.DplError(f"{place}: expected an object with question_id and answer, not {record!r:.60}.")
    cells = {_plain(name): value for name, value in record.items()}
    wrapped = next((cells[n] for n in ("answer", "answers", "predictions", "data") if n in cells), None)
    if cells.keys() & _NAMES["question_id"].split():
        if not _text(_cell(cells, "question_id")):
            raise dpl.DplError(f"{place}: its question_id is empty. Fill it in, or remove the row.")
        yield place, cells
    elif isinstance(wrapped, Mapping):
        yield from _unpacked(place, wrapped, column)
    elif isinstance(wrapped, list) and all(isinstance(row, Mapping) for row in wrapped):
        for number, row in enumerate(wrapped, 1):
            yield from _unpacked(f"{place}, record {number}", row, column)
    elif cells.keys() & {*_EITHER.split(), *_PREDICTED.split(), "question", "questions"} or ", row " in place:
        raise dpl.DplError(
            f"{place}: has no question_id, only {', '.join(map(str, record)):.80}. "
            "A prediction has document_id, question_id and answer."
        )
    else:
        for key, answer in record.items():
            ids = key if isinstance(key, tuple) and len(key) == 2 else (None, key)
            fields = answer if isinstance(answer, Mapping) else {"answer": answer}
            named = {**fields, "document_id": ids[0], "question_id": ids[1]}
            yield f"{place}, key {key!r}", {_plain(name): value for name, value in named.items()}


def _matched(rows: Sequence[Row], asked: Mapping[Key, Asked]) -> Iterator[tuple[Key, Row]]:
    holders = defaultdict(list)
    for document_id, question_id in asked:
        holders[question_id].append(document_id)
    for place, cells in rows:
        id, named = _text(_cell(cells, "question_id")), _text(_cell(cells, "document_id"))
        if not named and len(holders[id]) > 1:
            raise dpl.DplError(
                f"{place}: several documents have a question {id!r}. Give its document_id too."
            )
        if (key := (named or "".join(holders[id]), id)) in asked:
            if difference := _difference(cells, *asked[key]):
                raise dpl.DplError(
                    f"{place}: this prediction is for {difference}. The ids {key[0]!r} and {id!r} mean "
                    "something else in the corpus, so have the model answer this very corpus."
                )
            yield key, (place, cells)


def _difference(cells: Mapping[str, Any], document: dpl.Document, question: dpl.Question) -> str | None:
    said, read = _cell(cells, "question"), _cell(cells, "text")
    # QuaRel's files word a question with its story before it, and its options after.
    if isinstance(said, str) and said.strip() and words(said) != words(question.text):
        whole = "(A)" in said and _squeezed(question.text) in _squeezed(said)
        if not whole:
            return f"the question {said!r:.60}, not {question.text!r:.60}"
    if texts := [_squeezed(t) for t in (read if isinstance(read, list) else [read]) if isinstance(t, str)]:
        own = _squeezed(document.text)
        if not all(text in own or own in text for text in texts):
            return "another passage"
    return None


def _squeezed(text: str) -> str:
    return "".join(text.casefold().split())


def _cell(cells: Mapping[str, Any], field: str) -> Any:
    return next((cells[name] for name in _NAMES[field].split() if name in cells), None)


def _plain(name: Any) -> str:
    """ "Question ID" and "questionId" are both question_id."""
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", str(name))).strip("_").lower()


def _answers(place: str, value: Any) -> tuple[str, ...]:
    parts = value if isinstance(value, list | tuple) else [value]
    if any(isinstance(part, Mapping | list | tuple) for part in parts):
        raise dpl.DplError(f"{place}: an answer is a text or a list of texts, not {value!r:.60}.")
    return tuple(filter(None, map(_text, parts)))


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float) and (math.isnan(value) or value.is_integer()):
        return "" if math.isnan(value) else str(int(value))
    return "" if value is None else str(value).strip()


def _number(value: Any) -> float | None:
    """A probability only orders the worst examples, so one that cannot be read is no error."""
    try:
        return number if math.isfinite(number := float(value)) else None
    except (TypeError, ValueError, OverflowError):
        return None
