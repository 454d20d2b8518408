"""What spoke for and against each sentence of a question, kept small. scripts/reasons.js puts it in words."""

from typing import Any

import numpy as np

from dpl.data.labels import Label
from dpl.functions.votes import features
from dpl.inspection.signals import score_columns
from dpl.runs.data import RunData

BUILT_IN_SHOWN = 3  # For a sentence, and as many against it.
NEGLIGIBLE = 0.05  # In log-odds.
_FIRST_CODE = ord("0")  # A function's place in the table is written as one character, counting from this one.


class SentenceReasons:
    def __init__(self, run: RunData) -> None:
        self._run, names = run, list(run.weight_records)
        self._is_own = np.array([name not in run.summary.built_in for name in names], bool)
        self._scored = score_columns(run)
        self._places = [names.index(name) for name in run.function_kinds]  # Of each column of the votes.
        self._columns = {place: column for column, place in enumerate(self._places)}
        self._weights = np.array([run.weight_records[name]["weight"] for name in run.function_kinds])

    def of(self, label: Label) -> list[Any] | None:
        if label.key not in self._run.raw_votes:
            return None
        raw = self._run.raw_votes[label.key]
        values = features(raw, self._scored, self._scored)  # [sentences, functions]
        return [self._strongest(label, raw), self._own_votes(raw, values), self._most_telling(label, values)]

    def _strongest(self, label: Label, raw: np.ndarray) -> dict[int, list[list[float]]]:
        """For each of the likeliest sentences: a place in the table, its log-odds and, if any, its vote."""
        found = {}
        for sentence, row in zip(self._run.candidates[label.key], self._run.reasons[label.key], strict=False):
            ranked = [k for k in np.argsort(-row, kind="stable").tolist() if not self._is_own[k]]
            places = [
                *np.flatnonzero(self._is_own & (row != 0)).tolist(),
                *(k for k in ranked[:BUILT_IN_SHOWN] if row[k] >= NEGLIGIBLE),
                *(k for k in ranked[::-1][:BUILT_IN_SHOWN] if row[k] <= -NEGLIGIBLE),
            ]
            found[sentence] = [[k, round(float(row[k]), 2), *self._vote(raw[sentence], k)] for k in places]
        return found

    def _vote(self, votes: np.ndarray, place: int) -> list[int]:
        column = self._columns.get(place)
        return [] if column is None or self._scored[column] else [int(np.nan_to_num(votes[column]))]

    def _own_votes(self, raw: np.ndarray, values: np.ndarray) -> dict[int, str]:
        """For each of the user's functions that spoke, each sentence's sign: +, -, 0, or ? if unasked."""
        spoke = np.flatnonzero(self._is_own[self._places] & values.any(0))
        signs = np.array(list("-0+"))[np.sign(values[:, spoke]).astype(int) + 1]
        signs[np.isnan(raw[:, spoke]) & ~self._scored[spoke]] = "?"
        return {self._places[column]: "".join(own) for column, own in zip(spoke, signs.T, strict=True)}

    def _most_telling(self, label: Label, values: np.ndarray) -> str:
        """For every sentence, the function that most sets it apart from those with the other label.

        A run keeps full reasons for its likeliest sentences only. A space stands where no function does.
        """
        chosen = np.zeros(len(values), bool)
        chosen[list(label.evidence) or int(np.argmax(label.probabilities))] = True
        if chosen.all():
            return " " * len(values)
        lifts = values * self._weights
        gaps = np.where(chosen[:, None], lifts - lifts[~chosen].mean(0), lifts[chosen].mean(0) - lifts)
        codes = np.array(self._places)[gaps.argmax(1)] + _FIRST_CODE
        return "".join(map(chr, np.where(gaps.max(1) >= NEGLIGIBLE, codes, ord(" ")).tolist()))
