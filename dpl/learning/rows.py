"""The graph as tables to regress on: a row a candidate for functions, a row a sampled set for factors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from dpl.graph.model import Graph

SETS_PER_QUESTION = 10


@dataclass(frozen=True)
class Rows:
    values: np.ndarray  # [rows, columns]: every weight's feature in the lineup's order, then any others
    questions: np.ndarray  # [rows], ascending
    at: tuple[Tensor, Tensor]  # Each row's question, and its candidate or set.

    @cached_property
    def _starts(self) -> np.ndarray:
        return np.flatnonzero(np.diff(self.questions, prepend=-1))

    @property
    def question_count(self) -> int:
        return len(self._starts)

    def sum_by_question(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self._starts)

    def centre(self, values: np.ndarray) -> np.ndarray:
        """Only differences within a question can bear on its evidence."""
        counts = np.diff(self._starts, append=len(self.questions))
        return values - np.repeat((self.sum_by_question(values).T / counts).T, counts, axis=0)

    @cached_property
    def centred(self) -> np.ndarray:
        return self.centre(self.values)

    @cached_property
    def gram(self) -> np.ndarray:
        return self.centred.T @ self.centred

    @cached_property
    def spread(self) -> np.ndarray:
        spread = np.sqrt(np.diag(self.gram) / len(self.questions))
        return np.where(spread > 1e-6 * np.abs(self.values).max(0), spread, 0.0)

    @cached_property
    def correlation(self) -> np.ndarray:
        scale = np.where(self.spread > 0, self.spread, np.inf)
        return self.gram / len(self.questions) / scale / scale[:, None]

    def questions_varying(self, column: int) -> int:
        if not self.spread[column]:
            return 0
        return int((self.sum_by_question(np.abs(self.centred[:, column])) > 1e-3 * self.spread[column]).sum())

    def fit(self, targets: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Least-squares predictions of centred [rows, n] targets from some columns."""
        columns = columns[self.spread[columns] > 0]
        scale, count = self.spread[columns, None], len(self.questions)
        system = self.correlation[np.ix_(columns, columns)] + 1e-6 * np.eye(len(columns))
        coefficients = np.zeros((self.values.shape[1], targets.shape[1]))
        moments = (self.centred.T @ targets)[columns] / count / scale
        coefficients[columns] = np.linalg.solve(system, moments) / scale
        return self.centred @ coefficients


def candidate_rows(graph: Graph, messages: Tensor, promise: Tensor) -> Rows:
    """A factor's column is its value on the candidate alone: what it reads from that sentence's own text.

    The last columns hold what factors read around it: its place, and its neighbours' [Q, M] `promise`.
    """
    question, candidate = graph.present.nonzero().T
    alone = [graph.factors[:, question, candidate].T, messages[:, question, candidate].T]
    lift = (
        promise - promise.masked_fill(~graph.present, torch.inf).min(1, keepdim=True).values
    ) * graph.present
    adjacent = graph.candidates.diff() == 1
    before, after = pad(lift[:, :-1] * adjacent, (1, 0)), pad(lift[:, 1:] * adjacent, (0, 1))
    around = torch.stack([before, after, before.maximum(after), graph.candidates.clamp(min=0).log1p()], 2)
    values = torch.cat([graph.unary[question, candidate], *alone, around[question, candidate]], 1)
    return Rows(values.double().numpy(), question.numpy(), (question, candidate))


def set_rows(graph: Graph, messages: Tensor, probabilities: Tensor) -> Rows:
    """Half the sets are drawn from `probabilities` and half evenly, at fixed quantiles: it takes no seed."""
    mixture = probabilities + graph.possible / graph.possible.sum(1, keepdim=True)
    cumulative = mixture.cumsum(1)
    offsets = (torch.arange(len(mixture)) * 0.6180339887 % 1)[:, None].clamp(0.01, 0.99)
    quantiles = (torch.arange(SETS_PER_QUESTION) + offsets) / SETS_PER_QUESTION
    drawn = torch.searchsorted(cumulative, quantiles * cumulative[:, -1:])  # [Q, SETS_PER_QUESTION]
    question, chosen = torch.arange(len(drawn)).repeat_interleave(SETS_PER_QUESTION), drawn.flatten()
    columns = [
        (graph.subsets.members[drawn] @ graph.unary).flatten(0, 1),
        graph.factors[:, question, chosen].T,
        messages[:, question, chosen].T,
        graph.subsets.by_size[chosen],
    ]
    return Rows(torch.cat(columns, 1).double().numpy(), question.numpy(), (question, chosen))
