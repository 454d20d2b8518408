"""The small fitted networks that turn named measures into the log-odds of sizes, verdicts and confidence."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

FURTHEST = (
    3.0  # Standard deviations. Text unlike any that was fitted on is treated like the nearest that was.
)


def standardised(
    measures: Sequence[Mapping[str, float]], inputs: Mapping[str, Sequence[float]]
) -> np.ndarray:
    """[measures, inputs]. `inputs` gives each name its centre and spread."""
    centre, spread = np.array(list(inputs.values())).T
    values = np.array([[measure[name] for name in inputs] for measure in measures]).reshape(-1, len(inputs))
    return ((values - centre) / spread).clip(-FURTHEST, FURTHEST)


class Head:
    """A linear model, beside one hidden layer that may have no units."""

    def __init__(self, stored: Mapping[str, Any]) -> None:
        self._inputs = stored["inputs"]
        self._linear, self._bias = np.array(stored["linear"]), np.array(stored["bias"])
        self._hidden, self._offsets = np.array(stored["hidden"]), np.array(stored["offsets"])
        self._output = np.array(stored["output"]).reshape(-1, len(self._bias))

    def __call__(self, measures: Sequence[Mapping[str, float]]) -> np.ndarray:
        inputs = standardised(measures, self._inputs)
        return (
            inputs @ self._linear + np.tanh(inputs @ self._hidden + self._offsets) @ self._output + self._bias
        )


def softmax(logits: np.ndarray) -> np.ndarray:
    """Along the last axis. Written out, since importing SciPy's takes longer than a small run does."""
    shares = np.exp(logits - logits.max(-1, keepdims=True))
    return shares / shares.sum(-1, keepdims=True)


def logsumexp(logits: np.ndarray) -> np.ndarray:
    top = logits.max(-1)
    return top + np.log(np.exp(logits - top[..., None]).sum(-1))


def logit(probabilities: np.ndarray, edge: float = 1e-6) -> np.ndarray:
    clipped = np.clip(probabilities, edge, 1 - edge)
    return np.log(clipped / (1 - clipped))


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.clip(logits, -50, 50)))
