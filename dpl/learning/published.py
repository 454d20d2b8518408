"""Variational EM as Wang et al. (2019) published it, for the preset `paper`.

One objective, E_q[log Φ(S) + log Ψ(S)] + H(q) + log prior(w), is raised in turn over the posterior q,
the weights w of the factor graph Φ, and the neural classifier Ψ.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from dpl.data.fitted import Model, Round
from dpl.functions.presets import CLASSIFIER, Lineup
from dpl.graph.arrays import Graph
from dpl.graph.heads import softmax
from dpl.graph.inference import infer
from dpl.graph.rows import Row
from dpl.graph.subsets import CANDIDATES
from dpl.graph.weighing import Weighing
from dpl.learning import supervised
from dpl.learning.agreement import Estimate
from dpl.learning.em import TOLERANCE, Learned
from dpl.learning.sample import Sample
from dpl.system import cache
from dpl.system.progress import track

# How firmly the weights keep to their priors, for each row. Self-training has no other anchor.
ANCHOR = 2.0
HIDDEN, RIDGE = 16, 0.05


class Network:
    """Ψ: a small network on how a sentence's embedding meets the question's and the answer's."""

    def __init__(self, hidden: np.ndarray, output: np.ndarray) -> None:
        self._hidden, self._output = hidden, output

    @property
    def identity(self) -> str:
        return cache.digest(self._hidden.tobytes(), self._output.tobytes())

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        return np.tanh(inputs @ self._hidden) @ self._output

    def score(self, rows: Sequence[Row]) -> None:
        for row, inputs in zip(rows, _inputs(rows), strict=True):
            row.classified = self(inputs)

    def fit(self, inputs: np.ndarray, present: np.ndarray, marginals: np.ndarray) -> float:
        """On q's [R, M] marginals, from [R, M, width] inputs. Returns the penalised log-likelihood."""
        count = self._hidden.size

        def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
            hidden, output = (
                point[:count].reshape(self._hidden.shape).astype(np.float32),
                point[count:].astype(np.float32),
            )
            units = np.tanh(inputs @ hidden)
            shares = softmax(np.where(present, units @ output, -1e30))
            surplus = (marginals - marginals.sum(1, keepdims=True) * shares).astype(np.float32)
            behind = (surplus[..., None] * output * (1 - units**2)).reshape(-1, HIDDEN)
            slope = np.r_[
                (inputs.reshape(len(behind), -1).T @ behind).ravel(), np.einsum("rm,rmh->h", surplus, units)
            ]
            penalty = RIDGE * len(inputs)
            return float(
                (marginals * np.log(shares + 1e-30)).sum() - penalty * point @ point / 2
            ), slope - penalty * point

        point, value = supervised.maximise(objective, np.r_[self._hidden.ravel(), self._output], 20)
        self._hidden, self._output = (
            point[:count].reshape(self._hidden.shape).astype(np.float32),
            point[count:].astype(np.float32),
        )
        return value

    def save(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        save_file({"hidden": self._hidden, "output": self._output}, folder / "network.safetensors")

    @classmethod
    def load(cls, folder: Path) -> "Network":
        return cls(**load_file(folder / "network.safetensors"))


def learn(rows: Sequence[Row], lineup: Lineup, model: Model, rounds: int, seed: int) -> Learned:
    """The weights of the preset's own functions and factors, and its classifier."""
    weighing = Weighing(lineup, replace(model, weights=model.priors))
    graph, priors, column = Sample(rows, weighing).graph, weighing.weights, weighing.unary_count - 1
    spread = np.where(weighing.built_in, (ANCHOR * len(rows)) ** -0.5, 0)
    spread[column] = 0
    learned, network = Learned(model, converged=False), None
    if CLASSIFIER in lineup.priors:
        inputs = _of_candidates(_inputs(rows), graph)
        random = np.random.default_rng(seed)
        network = Network(
            *(
                0.05 * random.standard_normal(shape, np.float32)
                for shape in ((inputs.shape[2], HIDDEN), HIDDEN)
            )
        )
    q, multiplied = (
        infer(graph, priors, weighing.size_shift),
        np.eye(len(priors), dtype=np.float32)[column] * lineup.priors.get(CLASSIFIER, 0),
    )
    for _ in track(range(rounds), "Learning", "rounds"):
        fitted = supervised.fit(graph, q.sets, priors, spread, weighing.size_shift, 0)
        objective = fitted.objective - float((q.sets * np.log(q.sets + 1e-30)).sum())
        if network is not None:
            objective += network.fit(inputs, graph.present, q.marginals)
            graph.unary[:, :, column] = network(inputs)
        before, q = q, infer(graph, fitted.weights + multiplied, weighing.size_shift)
        for k in np.flatnonzero(np.abs(fitted.weights - priors) > 1e-6):
            learned.estimates[lineup.names[k]] = Estimate(
                float(fitted.weights[k]), "learned", float(fitted.errors[k])
            )
        learned.change()
        change = float(np.abs(q.marginals - before.marginals).sum(1).mean())
        learned.rounds.append(Round(objective / len(rows), change, learned.model.weights))
        if change < TOLERANCE:
            learned.converged = True
            break
    if network is not None:
        learned.classifier = network
        learned.change(classifier="neural")
    return learned


def _inputs(rows: Sequence[Row]) -> list[np.ndarray]:
    """For each row, [sentences, width]."""
    found = []
    for context in dict.fromkeys(row.query._context for row in rows):
        context.instances = [x for row in rows if row.query._context is context for x in row.query.instances]
    for row in rows:
        query = row.query
        sentences = np.stack([sentence.embedding for sentence in query.document.sentences])
        answer = sum(part.embedding for part in query.stated) / max(len(query.stated), 1)
        found.append(
            np.hstack([sentences * query.question.embedding, sentences * answer]) * sentences.shape[1] ** 0.5
        )
    return found


def _of_candidates(inputs: Sequence[np.ndarray], graph: Graph) -> np.ndarray:
    found = np.zeros((len(inputs), CANDIDATES, inputs[0].shape[1]), np.float32)
    for r, own in enumerate(inputs):
        found[r, graph.present[r]] = own[graph.candidates[r, graph.present[r]]]
    return found
