"""A run stores no code. These show that a function which comes back is the one that earned the weight."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from dpl.data.documents import Document, Key
from dpl.data.settings import Settings
from dpl.functions.asking import Asker
from dpl.functions.batches import Batch, answered
from dpl.functions.decorators import Factor, LabelingFunction, Signal, Verifier
from dpl.functions.instance import describe
from dpl.functions.presets import catalogue
from dpl.functions.vote_cache import identity
from dpl.graph import factor_values, subsets
from dpl.models import Models
from dpl.runs.data import RunData

QUESTIONS, COSTLY_QUESTIONS = 60, 2  # Of those that a function spoke on, and as many of the rest.
_FACTOR_DOCUMENTS, _FACTOR_SENTENCES = 8, 5


def signature(signal: Signal, documents: Sequence[Document], settings: Settings) -> dict[str, Any]:
    found: dict[str, Any] = {"installed": catalogue().get(signal.name) is signal, "budget": signal.budget}
    if isinstance(signal, Factor):
        return found | {"values": list(_factor_values(signal, documents, settings))}
    assert isinstance(signal, LabelingFunction | Verifier)
    return found | {"code": identity(replace(signal, cache=True))}


def difference(signal: Signal, run: RunData) -> str | None:
    """How it differs from the run's own, if it does. A function that was only reformatted does not."""
    stored, kind = run.summary.signatures.get(signal.name, {}), run.weight_records[signal.name]["kind"]
    if run.signals.get(signal.name) is signal:
        return None
    if (own_kind := _kind(signal)) != kind:
        return f"it was a {kind}, and is now a {own_kind}"
    if isinstance(signal, Factor) and "values" in stored:
        values = list(_factor_values(signal, run.corpus.documents, run.settings))
        is_same = len(values) == len(stored["values"]) and np.allclose(values, stored["values"], 1e-3, 1e-4)
        return None if is_same else "it scores the run's own sets differently"
    if isinstance(signal, LabelingFunction) and (stored.get("code") or "") != identity(
        replace(signal, cache=True)
    ):
        return _other_votes(signal, run)
    return None


def _kind(signal: Signal) -> str:
    if isinstance(signal, Factor):
        return "pair factor" if signal.kind == "pair" else "factor"
    return signal.kind if isinstance(signal, LabelingFunction) else "verifier"


def _other_votes(function: LabelingFunction, run: RunData) -> str | None:
    column, count = (
        list(run.function_kinds).index(function.name),
        COSTLY_QUESTIONS if function.is_costly else QUESTIONS,
    )
    # Format 1 stored an abstention where a function was never asked, and gave it no statements.
    is_old = not run.model.calibration
    spoke: dict[Key, np.ndarray] = {}
    silent: dict[Key, np.ndarray] = {}
    for key, raw in run.raw_votes.items():
        votes = (
            np.where(raw[:, column] == 0, np.nan, raw[:, column])
            if is_old and function.is_costly
            else raw[:, column]
        )
        side = spoke if np.nan_to_num(votes).any() else silent
        if len(side) < count and not (function.is_costly and np.isnan(votes).all()):
            side[key] = votes
        if len(spoke) == len(silent) == count:
            break
    models = Models(run.settings)
    for key, votes in (spoke | silent).items():
        document, question = run.asked[key]
        (view,) = Batch([replace(document, questions=(question,))], run.settings, models).questions
        if len(view.statements) > 1 and (is_old or function.is_costly):
            continue
        asked = np.flatnonzero(~np.isnan(votes)) if function.is_costly else np.arange(len(votes))
        found = np.fmax.reduce(Asker(function).ask([(query, asked) for query in view.queries]))
        if not (same := np.isclose(found, votes, 1e-2, 1e-3, equal_nan=True)).all():
            return f"it votes differently on {describe(view)}, sentence {same.argmin()}"
    return None


def _factor_values(factor: Factor, documents: Sequence[Document], settings: Settings) -> Iterator[float]:
    """For a few questions, a sum over the sets of their first sentences that weighs each set differently."""
    pieces = answered(list(islice(documents, _FACTOR_DOCUMENTS)))
    for question in Batch(list(pieces), settings, Models(settings)).questions[:QUESTIONS]:
        query = question.queries[0]
        sentences = np.argsort(-query.document.matches(query).overlap, kind="stable")[:_FACTOR_SENTENCES]
        if factor.kind == "pair":
            shown = factor_values.in_reading_order(query, sentences, subsets.among(len(sentences))[1])
            values = factor_values.on_pairs(factor, shown, shown).ravel()
        else:
            values = factor_values.on_sets([factor], query, sentences)[0]
        yield float(values @ np.log(np.arange(len(values)) + 2))
