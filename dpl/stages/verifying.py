"""Each statement's verdict: from its words, an inference model where those leave doubt, and verifiers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dpl.data.fitted import Model
from dpl.data.labels import Support
from dpl.errors import DplError
from dpl.functions.asking import answers
from dpl.functions.decorators import Verifier
from dpl.functions.document_view import SentenceView
from dpl.functions.instance import describe
from dpl.functions.judge import Judge
from dpl.functions.presets import Lineup
from dpl.functions.texts import Text
from dpl.functions.vote_cache import Kept, VoteCache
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
        self._verifiers = [(v, model.weights[v.name], VoteCache(v)) for v in lineup.verifiers]
        # A judge's verdicts count as much as its evidence has earned. One that earned nothing has no say.
        earned = {f.name: model.weights[f.name] for f in lineup.functions if isinstance(f, Judge)}
        self._judges = {name: weight for name, weight in earned.items() if weight > 0}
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
        for name, weight in self._judges.items():
            for c, case in enumerate(cases):
                question = case.row.query.question
                if question.key in bought[name] and len(verdicts := bought[name][question.key][-1]):
                    logits[c] = _with_vote(
                        logits[c], verdicts[question.statements.index(case.statement)], weight
                    )
        for verifier, weight, kept in self._verifiers:
            asked = [
                c
                for c, case in enumerate(cases)
                if verifier.budget is None or case.row.query.question.key in bought[verifier.name]
            ]
            for c, verdict in zip(asked, _ask(verifier, kept, [cases[c] for c in asked]), strict=True):
                logits[c] = _with_vote(logits[c], verdict, weight)
        return softmax(logits)


def is_doubtful(case: Case, chances: np.ndarray, doubt: float | None) -> bool:
    """Whether to ask the inference model, which reads English, and needs a statement to test."""
    query = case.row.query
    if doubt is None or query._context.settings.language != "en" or case.statement not in query.stated:
        return False
    # Words can show that a statement is supported, but not that it is not: it may be a paraphrase.
    return chances[SUPPORTED] < doubt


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


def _with_vote(logits: np.ndarray, verdict: str | None, weight: float) -> np.ndarray:
    if verdict is None:
        return logits
    chances, outcomes = softmax(logits), _OUTCOMES[verdict]
    chances[outcomes] *= max(_LEAST / chances[outcomes].sum(), 1)
    logits = np.log(chances + 1e-300)
    logits[outcomes] += weight
    return logits


def _ask(verifier: Verifier, cache: VoteCache, cases: Sequence[Case]) -> list[str | None]:
    questions = [case.row.query.question for case in cases]
    kept = {question: Kept(cache, question) for question in dict.fromkeys(questions)}
    names = [f"{case.evidence} {case.statement.text}" for case in cases]
    new = [c for c, question in enumerate(questions) if names[c] not in kept[question].answers]

    def call(c: int) -> object:
        sentences = questions[c].document.sentences
        return verifier.function(cases[c].statement, Evidence(sentences[i] for i in cases[c].evidence))

    for n, verdict in answers(verifier, call, new, lambda n: describe(questions[new[n]]), cache):
        question = questions[new[n]]
        if not isinstance(verdict, str | None) or (verdict is not None and verdict not in _OUTCOMES):
            raise DplError(
                f"{verifier.name} returned {verdict!r:.60} on {describe(question)}. "
                'A verifier returns "supported", "unsupported", "contradicted" or None.'
            )
        kept[question].add(names[new[n]], verdict, set())
        cache.keep([kept[question]])
    return [kept[question].answers[name] for question, name in zip(questions, names, strict=True)]
