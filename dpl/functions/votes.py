"""Ask labeling functions about every sentence, check what they return, and cache it."""

import json
import math
import pickle
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from types import NoneType
from typing import Any

import numpy as np

from dpl.data.documents import Document, Key
from dpl.data.settings import Settings
from dpl.errors import DplError
from dpl.functions.batches import Batch
from dpl.functions.decorators import LabelingFunction, Vote, failure
from dpl.functions.fingerprint import fingerprint
from dpl.functions.instance import Instance, describe
from dpl.models.cached_work import keep, recall
from dpl.system import cache

_VOTES: dict[object, int] = {True: 1, None: 0, False: -1, **{vote: vote.value for vote in Vote}}


@dataclass(frozen=True)
class Votes:
    """For each question, a [sentences, functions] array: 1, 0 or -1 for votes; NaN for a missing score."""

    names: tuple[str, ...]
    raw: Mapping[Key, np.ndarray]


class Voter:
    """Applies a fixed list of functions, batch by batch."""

    def __init__(self, functions: Sequence[LabelingFunction], screen: np.ndarray) -> None:
        """`screen` weighs the functions that rank sentences for those with a shortlist."""
        self.functions = functions
        self._screen = screen
        self._scored = np.array([function.kind == "score" for function in functions], bool)
        self._shortlisted = np.array([function.shortlist is not None for function in functions], bool)

    def vote(self, batch: Batch) -> dict[Key, np.ndarray]:
        instances = [x for question in batch.questions for x in question.instances]
        bounds = np.cumsum([0, *(len(question.instances) for question in batch.questions)])
        raw = np.tile(np.where(self._scored, np.nan, 0.0), (len(instances), 1))
        by_question = np.split(raw, bounds[1:-1])
        content = content_digest(batch.documents, batch.context.settings)
        for column in np.flatnonzero(~self._shortlisted).tolist():
            raw[:, column] = self._ask(column, instances, batch, content)
        if self._shortlisted.any():
            ranks = [np.argsort(-self.features(part) @ self._screen, kind="stable") for part in by_question]
        for column in np.flatnonzero(self._shortlisted).tolist():
            size = self.functions[column].shortlist
            rows = np.concatenate(
                [start + np.sort(r[:size]) for start, r in zip(bounds, ranks, strict=False)]
            )
            asked = content and cache.digest(content, rows.tolist())
            raw[rows, column] = self._ask(column, [instances[row] for row in rows], batch, asked)
        return {question.key: part for question, part in zip(batch.questions, by_question, strict=True)}

    def features(self, raw: np.ndarray) -> np.ndarray:
        """One question's votes as the model reads them: [sentences, functions], scores standardised."""
        standard = standardise(raw)
        # A sentence that missed the shortlist is no better than the worst that made it.
        standard = np.where(np.isnan(raw) & self._shortlisted, standard.min(0), standard)
        return np.where(self._scored, standard, raw).astype(np.float32)

    @property
    def identity(self) -> str | None:
        """Stands for all that the votes depend on beside the documents. None if some may not be cached."""
        if None in self._fingerprints:
            return None
        shortlists = [function.shortlist for function in self.functions]
        return cache.digest("survey", self._fingerprints, shortlists, self._screen.tolist())

    @cached_property
    def _fingerprints(self) -> list[str | None]:
        return [
            fingerprint((f.function, f.kind, f.batch, f.version)) if f.cache else None for f in self.functions
        ]

    def _ask(self, column: int, instances: list[Instance], batch: Batch, content: str | None) -> np.ndarray:
        models, code = batch.context.models, self._fingerprints[column]
        key = cache.digest("votes", code, content) if code and content else None
        if (stored := recall(key, models)) is not None:
            return np.frombuffer(stored)
        batch.context.instances = instances
        values = call(self.functions[column], instances)
        keep(key, models, values.tobytes())
        return values


def standardise(raw: np.ndarray) -> np.ndarray:
    """Z-scores down each column, with 0 for NaN.

    The tails are compressed: among 5,000 sentences the best has a z-score of 30, and among ten, 3.
    """
    known = ~np.isnan(raw)
    count = np.maximum(known.sum(0), 1)
    values = np.where(known, raw, 0.0)
    values = values / np.maximum(np.abs(values).max(0), 1e-300)
    centred = np.where(known, values - values.sum(0) / count, 0.0)
    spread = np.sqrt((centred**2).sum(0) / count)
    return 2 * np.arcsinh(centred / np.where(spread > 1e-13, spread, np.inf) / 2)


def call(function: LabelingFunction, instances: Sequence[Instance]) -> np.ndarray:
    """The function's value on each instance, or an error that names both."""
    returned: list[Any] = []
    try:
        if function.batch:
            returned = list(function.function(list(instances)))
        else:
            for x in instances:
                returned.append(function.function(x))
    except Exception as error:
        place = _place(instances[len(returned)])
        raise failure(
            function, f"the batch that starts at {place}" if function.batch else place, error
        ) from error
    if len(returned) != len(instances):
        raise DplError(f"{function.name} returned {len(returned)} values for {len(instances)} instances.")
    if (usual := _read_at_once(function.kind, returned)) is not None:
        return usual
    read = _read_score if function.kind == "score" else _read_vote
    values = np.empty(len(instances))
    for row, value in enumerate(returned):
        try:
            values[row] = read(value)
        except ValueError as remedy:
            shown = " ".join(repr(value).split())
            raise DplError(
                f"{function.name} returned {shown:.60} on {_place(instances[row])}. {remedy}"
            ) from None
    return values


def _read_at_once(kind: str, returned: list[Any]) -> np.ndarray | None:
    """None unless the values are all good and of the usual types."""
    types = set(map(type, returned))
    if kind == "vote":
        return np.array([_VOTES[v] for v in returned], float) if types <= set(map(type, _VOTES)) else None
    if not types <= {float, bool, np.float64, NoneType}:
        return None
    scores = np.array(returned, float)
    return scores if np.isfinite(scores).sum() + returned.count(None) == len(scores) else None


def _read_vote(value: object) -> float:
    if isinstance(value, Vote | bool | np.bool_ | None):
        return _VOTES[value]
    raise ValueError(
        'Return dpl.EVIDENCE, dpl.NOT_EVIDENCE or dpl.ABSTAIN, or declare kind="score" to return numbers.'
    )


def _read_score(value: Any) -> float:
    if value is None or value is Vote.ABSTAIN:
        return math.nan
    is_number = isinstance(value, float | Real | np.bool_) or getattr(value, "shape", None) == ()
    with suppress(OverflowError):
        if is_number and math.isfinite(value):
            return float(value)
    raise ValueError("A score is a finite number, or None when it is missing.")


def _place(x: Instance) -> str:
    return f"{describe(x.question)}, sentence {x.sentence.index}"


def content_digest(documents: Sequence[Document], settings: Settings) -> str | None:
    """Everything that a function can read from its instances."""
    # Metadata may hold arrays, whose repr leaves values out; their bytes do not.
    try:
        content = json.dumps(list(documents), default=_plain)
    except (TypeError, ValueError, AttributeError, pickle.PicklingError):
        return None
    return cache.digest(content, settings)


def _plain(value: Any) -> object:
    if hasattr(value, "__dataclass_fields__"):
        return [getattr(value, name) for name in value.__dataclass_fields__]
    return pickle.dumps(value).hex()
