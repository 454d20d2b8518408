"""The probability that a document does not support an answer at all: that of the empty set.

Standardised scores cannot tell, since some sentence is always the best. Raw levels can, but only against
what is usual in the corpus: a missing answer string is damning among extracted spans, and normal elsewhere.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import expit

from dpl.graph.profile import Profile

LEVELS = ("reranker", "embedding_similarity")  # Functions whose best raw score is read too, when present.
_LEVEL_UNITS = {"reranker": 4.0, "embedding_similarity": 0.3}
# What a corpus of a few questions is assumed to be like.
_ASSUMED = {"question_found": 0.7, "answer_found": 0.85, "verbatim": 0.5}
_ASSUMED_QUESTIONS = 5


def measures(profile: Profile, raw: np.ndarray, names: Sequence[str]) -> dict[str, float]:
    """`raw` holds one question's [sentences, functions] votes."""
    levels = {name: float(np.nanmax(raw[:, names.index(name)])) for name in LEVELS if name in names}
    return {name: float(getattr(profile, name)) for name in (*_ASSUMED, "answer_words")} | levels


def usual(questions: Sequence[Mapping[str, float]]) -> dict[str, float]:
    means = {}
    for name in questions[0]:
        values = [question[name] for question in questions if not np.isnan(question[name])]
        assumed = [_ASSUMED[name]] * _ASSUMED_QUESTIONS if name in _ASSUMED else []
        means[name] = float(np.mean(values + assumed))
    return means


def warning_signs(question: Mapping[str, float], usual: Mapping[str, float]) -> dict[str, float]:
    def shortfall(name: str) -> float:
        return 0.0 if np.isnan(question[name]) else max(usual[name] - question[name], 0.0)

    answer = shortfall("answer_found") * usual["answer_found"] ** 4
    asked = shortfall("question_found") * usual["question_found"]
    nothing_found = question["question_found"] == 0 and not question["answer_found"] > 0
    return {
        "bias": 1.0,
        # One absent word may be a paraphrase. Five are not.
        "answer_missing": answer * min(question["answer_words"], 5) / 5,
        "question_missing": asked,
        "nothing_found": asked * usual["answer_found"] if nothing_found else 0.0,
        "span_missing": shortfall("verbatim") * usual["verbatim"] ** 8,
        **{
            name: shortfall(name) / _LEVEL_UNITS[name] * usual["answer_found"]
            for name in LEVELS
            if name in usual
        },
    }


def unsupported(
    question: Mapping[str, float], usual: Mapping[str, float], weights: Mapping[str, float]
) -> float:
    if not weights:
        return 0.0
    signs = warning_signs(question, usual)
    return float(expit(sum(weight * signs.get(name, 0.0) for name, weight in weights.items())))
