"""Measures of a run's functions and factors, from its stored votes and shares."""

from collections.abc import Iterable

import numpy as np

from dpl.functions.votes import standardise
from dpl.runs.data import RunData

NEGLIGIBLE_SHARE = 1e-4


def score_columns(run: RunData) -> np.ndarray:
    return np.array([kind == "score" for kind in run.function_kinds.values()], bool)


def influence(run: RunData) -> dict[str, float]:
    """The mean size of each share. Weights cannot be compared as they are, since features differ in scale."""
    sizes = np.abs(np.stack(list(run.shares.values()))).mean(0)
    return dict(zip(run.weight_records, sizes.tolist(), strict=True))


def idle(run: RunData) -> list[str]:
    """Functions that never tell a question's sentences apart, and factors that never have a share."""
    largest = np.abs(np.stack(list(run.shares.values()))).max(0)
    active = dict(zip(run.weight_records, largest > NEGLIGIBLE_SHARE, strict=True))
    varies = np.zeros(len(run.function_kinds), bool)
    for raw in run.raw_votes.values():
        varies |= np.fmax.reduce(raw) > np.fmin.reduce(raw)
    active.update(zip(run.function_kinds, varies, strict=True))
    return [name for name in active if not active[name] and run.weight_records[name]["kind"] != "verifier"]


def leading(run: RunData, names: Iterable[str], count: int) -> list[str]:
    """The user's own, and then the built-in ones, each by influence. Idle ones are left out."""
    sizes, silent, built_in = influence(run), set(idle(run)), run.summary.built_in
    shown = (name for name in names if name not in silent)
    return sorted(shown, key=lambda name: (name in built_in, -sizes[name]))[:count]


def correlation(questions: Iterable[np.ndarray], scored: np.ndarray) -> np.ndarray:
    """Between the columns of [sentences, functions] votes, within questions. 0 where one never varies."""
    gram = np.zeros((len(scored), len(scored)))
    for raw in questions:
        features = np.where(scored, standardise(raw), np.nan_to_num(raw))
        centred = features - features.mean(0)
        gram += centred.T @ centred
    spread = np.sqrt(np.diag(gram))
    spread[spread < 1e-9] = np.inf
    return gram / spread / spread[:, None]


def as_votes(raw: np.ndarray, scored: np.ndarray) -> np.ndarray:
    """One question's [sentences, functions] as 1, 0 or -1: a score votes for its best sentences, if any."""
    best, worst = np.fmax.reduce(raw), np.fmin.reduce(raw)
    return np.where(scored, (raw == best) & (best > worst), np.nan_to_num(raw))


def fires(raw: np.ndarray, scored: np.ndarray) -> np.ndarray:
    """[functions]: whether each casts a vote on one question, or gives its sentences different scores."""
    return np.count_nonzero(as_votes(raw, scored), 0) > 0


def ranking_accuracy(questions: Iterable[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """How often each column puts evidence above another sentence of its question: the mean AUC.

    Takes each question's [sentences, functions] values with its [sentences] mask of evidence.
    """
    total = count = np.zeros(1)
    for raw, evidence in questions:
        above, below = raw[evidence][:, None], raw[~evidence]
        ties = (above == below).sum((0, 1))
        wins, pairs = (above > below).sum((0, 1)) + ties / 2, (~np.isnan(above + below)).sum((0, 1))
        total, count = total + wins / np.maximum(pairs, 1), count + (pairs > 0)
    return ratio(total, count)


def evidence_mask(evidence: Iterable[int], sentences: int) -> np.ndarray:
    mask = np.zeros(sentences, bool)
    mask[list(evidence)] = True
    return mask


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """NaN where there is nothing to take a share of."""
    return part / np.where(whole > 0, whole, np.nan)
