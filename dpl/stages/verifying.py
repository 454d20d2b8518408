"""Each statement's verdict: from its words, an inference model where those leave doubt, and verifiers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dpl.data.fitted import Model
from dpl.data.labels import Support
from dpl.errors import DplError
from dpl.functions.decorators import Verifier, failure
from dpl.functions.document_view import SentenceView
from dpl.functions.instance import describe
from dpl.functions.presets import Lineup
from dpl.functions.texts import Text
from dpl.functions.vote_cache import Kept, identity, keep_all
from dpl.graph import support
from dpl.graph.heads import Head, softmax
from dpl.graph.rows import Row
from dpl.stages.voting import Bought

INFERENCE_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
# A statement is supported; supported in part; contradicted; or has no evidence at all.
SUPPORTED, PARTIAL, CONTRADICTED, EMPTY = range(4)
_OUTCOMES = {"supported": [SUPPORTED], "unsupported": [PARTIAL, EMPTY], "contradicted": [CONTRADICTED]}
_REFUSED = np.array([0.005, 0.004, 0.001, 0.99])
_LEAST = 0.01  # What the outcome that a verifier votes for is given first, so that its weight can tell.
_LONGEST_SENTENCE = 600  # Characters. The model reads 512 tokens, and its cost grows faster than they do.


@dataclass
class Case:
    """One statement, and the evidence that its row found."""

    row: Row
    statement: Text
    evidence: list[int]
    lift: float = 0.0  # The log-odds that the user's functions add to the row's having evidence.

    @cached_property
    def signs(self) -> dict[str, float]:
        return support.signs(self.row.query, self.row.traits, self.statement, self.evidence)


class Evidence(tuple[SentenceView, ...]):
    """What a verifier is given: sentences, in reading order."""

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self)


class Verdicts:
    def __init__(self, lineup: Lineup, model: Model) -> None:
        calibration = model.calibration
        self._verifiers = [(v, model.weights[v.name], identity(v)) for v in lineup.verifiers]
        self._by_words, self._by_inference = (
            Head(calibration["verdicts"]),
            Head(calibration["inferred_verdicts"]),
        )
        self._doubt = calibration["inference_doubt"]

    def built_in(self, cases: Sequence[Case]) -> np.ndarray:
        """[cases, outcomes] probabilities."""
        logits = self._by_words([case.signs for case in cases])
        chances = softmax(logits)
        refused = np.array([support.is_refusal(case.row.query, case.statement) for case in cases], bool)
        if doubtful := [
            c for c, case in enumerate(cases) if not refused[c] and is_doubtful(case, chances[c], self._doubt)
        ]:
            chances[doubtful] = softmax(
                self._by_inference(inferred([cases[c] for c in doubtful], chances[doubtful]))
            )
        chances[refused] = _REFUSED
        return chances

    def __call__(self, cases: Sequence[Case], bought: Bought) -> np.ndarray:
        logits = np.log(self.built_in(cases) + 1e-12)
        logits[:, EMPTY] -= [case.lift for case in cases]
        for verifier, weight, code in self._verifiers:
            for c, case in enumerate(cases):
                if verifier.budget is not None and case.row.query.question.key not in bought[verifier.name]:
                    continue
                if verdict := _ask(verifier, code, case):
                    chances = softmax(logits[c])
                    outcomes = _OUTCOMES[verdict]
                    chances[outcomes] *= max(_LEAST / chances[outcomes].sum(), 1)
                    logits[c] = np.log(chances + 1e-300)
                    logits[c, outcomes] += weight
        return softmax(logits)


def is_doubtful(case: Case, chances: np.ndarray, doubt: float | None) -> bool:
    """Whether to ask the inference model, which reads English, and needs a statement to test."""
    query = case.row.query
    if doubt is None or query._context.settings.language != "en" or case.statement not in query.stated:
        return False
    return max(chances[SUPPORTED], chances[EMPTY]) < doubt


def verdict_of(chances: np.ndarray) -> Support:
    if chances[SUPPORTED] >= 0.5:
        return "supported"
    return "contradicted" if chances[CONTRADICTED] > chances[PARTIAL] + chances[EMPTY] else "unsupported"


def inferred(cases: Sequence[Case], chances: np.ndarray) -> list[dict[str, float]]:
    """What the words suggest, beside what the inference model says of the premise and the statement."""
    pairs = []
    for case in cases:
        sentences = support.premise(case.row.query, case.statement, case.evidence)
        premise = " ".join(sentence.titled[:_LONGEST_SENTENCE] for sentence in sentences)
        pairs.append((premise, case.row.query.as_sentence(case.statement)))
    readings = cases[0].row.query._context.models.classify(pairs, INFERENCE_MODEL)
    return [
        {f"outcome_{n}": float(np.log(p + 1e-3)) for n, p in enumerate(own)}
        | {name: float(np.log(p + 1e-3)) for name, p in reading.items()}
        | {"entailed": reading["entailment"], "contradicted": reading["contradiction"]}
        | {name: case.signs[name] for name in ("words", "question_words")}
        for case, own, reading in zip(cases, chances, readings, strict=True)
    ]


def _ask(verifier: Verifier, code: str | None, case: Case) -> str | None:
    question = case.row.query.question
    kept, name = Kept(code, question), f"{question.statements.index(case.statement)} {case.evidence}"
    if name not in kept.answers:
        evidence = Evidence(question.document.sentences[index] for index in case.evidence)
        try:
            verdict = verifier.function(case.statement, evidence)
        except (Exception, SystemExit) as error:
            raise failure(verifier, describe(question), error) from error
        if not isinstance(verdict, str | None) or (verdict is not None and verdict not in _OUTCOMES):
            raise DplError(
                f"{verifier.name} returned {verdict!r:.60} on {describe(question)}. "
                'A verifier returns "supported", "unsupported", "contradicted" or None.'
            )
        kept.add(name, verdict, set())
        keep_all([kept])
    return kept.answers[name]
