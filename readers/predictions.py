"""Read any model's predictions, and match them to the questions of a corpus."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import dpl

from .text_files import read_rows, read_text

Records = Iterator[tuple[str, Mapping[str, Any]]]  # Each with its place.

# A file with both keeps the correct answer under "answer", so the other names come first.
_NAMES = {
    "document_id": ("documentid", "docid"),
    "question_id": ("questionid", "qid", "id"),
    "answer": ("prediction", "predictedanswer", "predictiontext", "predicted", "pred", "answer", "answers"),
    "probability": ("probability", "confidence"),
}


class Prediction(NamedTuple):
    answers: tuple[str, ...]
    probability: float | None
    place: str


def read_predictions(source: Any, corpus: dpl.Corpus) -> dict[tuple[str, str], Prediction]:
    """By document and question id. Predictions for questions that the corpus lacks are left out."""
    documents = defaultdict(list)
    for document in corpus.documents:
        for question in document.questions:
            documents[question.id].append(document.id)
    known = {(document, id) for id, holders in documents.items() for document in holders}
    found: dict[tuple[str, str], Prediction] = {}
    stray = None
    for place, record in _records(source):
        fields = _fields(place, record)
        id, named = _text(fields["question_id"]), _text(fields.get("document_id"))
        if not named and len(documents.get(id, ())) > 1:
            raise dpl.DplError(
                f"{place}: several documents have a question {id!r}. Give its document_id too."
            )
        key = (named or "".join(documents.get(id, ())), id)
        if key not in known:
            stray = stray or f"{place} is for {f'document {named!r}, ' if named else ''}question {id!r}"
            continue
        prediction = Prediction(_answers(place, fields["answer"]), _number(fields.get("probability")), place)
        if (earlier := found.setdefault(key, prediction)).answers != prediction.answers:
            raise dpl.DplError(f"{place}: question {id!r} has another answer at {earlier.place}. Keep one.")
    if not found and stray:
        raise dpl.DplError(f"no prediction is for a question of this corpus: {stray}. Check the ids.")
    if not found:
        where = f"{source}: holds" if isinstance(source, str | PathLike) else "there are"
        raise dpl.DplError(f"{where} no predictions.")
    if len(found) > 1 and not any(prediction.answers for prediction in found.values()):
        raise dpl.DplError(
            f"{next(iter(found.values())).place}: this answer is empty, and so is every other."
        )
    return found


def _records(source: Any) -> Records:
    if isinstance(source, str | PathLike):
        return _file_records(Path(source))
    return _value_records("predictions", source.to_dict("records") if hasattr(source, "iloc") else source)


def _file_records(path: Path) -> Records:
    text = read_text(path)
    if text.lstrip()[:1] in ("{", "[") or path.suffix.lower() in (".json", ".jsonl"):
        values = list(_json_values(path, text))
        for line, value in values:
            whole = len(values) == 1 and not _is_row(value)
            yield from _value_records(str(path), value) if whole else [_record(f"{path}, line {line}", value)]
    elif rows := read_rows(path):
        (heading, names), *body = rows
        _fields(heading, dict.fromkeys(names, "?"))
        for place, cells in body:
            if any(cells[len(names) :]):
                raise dpl.DplError(f"{place}: has more cells than the header. Put the answer in quotes.")
            yield place, dict(zip(names, cells, strict=False))


def _json_values(path: Path, text: str) -> Iterator[tuple[int, Any]]:
    decoder, position, line, gap = json.JSONDecoder(), 0, 1, re.compile(r"\S")
    while start := gap.search(text, position):
        line += text.count("\n", position, start.start())
        try:
            value, position = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise dpl.DplError(
                f"{path}, line {error.lineno}: this is not valid JSON ({error.msg})."
            ) from None
        except (RecursionError, ValueError):
            raise dpl.DplError(
                f"{path}, line {line}: this is nested too deeply, or holds a vast number."
            ) from None
        yield line, value
        line += text.count("\n", start.start(), position)


def _value_records(name: str, value: Any) -> Records:
    """Rows; or answers by id, as for SQuAD; or either under one key, as for HotpotQA."""
    if isinstance(value, Mapping):
        for wrapper in ("answer", "answers", "predictions", "data"):
            if isinstance(value.get(wrapper), Mapping | list):
                yield from _value_records(name, value[wrapper])
                return
        for key, answer in value.items():
            ids = key if isinstance(key, tuple) and len(key) == 2 else (None, key)
            fields = answer if isinstance(answer, Mapping) else {"answer": answer}
            yield f"{name}, key {key!r}", {**fields, "document_id": ids[0], "question_id": ids[1]}
    elif isinstance(value, Iterable):
        yield from (_record(f"{name}, record {number}", row) for number, row in enumerate(value, 1))
    else:
        raise dpl.DplError(f"predictions are a file, rows, or answers by question id, not {value!r:.60}.")


def _record(place: str, row: Any) -> tuple[str, Mapping[str, Any]]:
    if isinstance(row, Mapping):
        return place, row
    if not hasattr(row, "question_id"):
        raise dpl.DplError(f"{place}: expected an object with question_id and answer, not {row!r:.60}.")
    return place, {name: getattr(row, name) for name in [*_NAMES, "answers"] if hasattr(row, name)}


def _is_row(value: Any) -> bool:
    return isinstance(value, Mapping) and any(_plain(name) in _NAMES["question_id"] for name in value)


def _fields(place: str, record: Mapping[str, Any]) -> dict[str, Any]:
    values = {_plain(name): value for name, value in record.items()}
    fields = {
        field: values[name] for field, names in _NAMES.items() for name in reversed(names) if name in values
    }
    if lacking := next((field for field in ("question_id", "answer") if field not in fields), None):
        raise dpl.DplError(
            f"{place}: has no {lacking}, only {', '.join(map(str, record)) or 'nothing':.80}. "
            "A prediction has document_id, question_id and answer."
        )
    if not _text(fields["question_id"]):
        raise dpl.DplError(f"{place}: its question_id is empty. Fill it in, or remove the row.")
    return fields


def _plain(name: Any) -> str:
    return re.sub(r"[\W_]", "", str(name)).lower()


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
