"""Join a question's rows and verdicts into its label."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dpl.data.documents import Key
from dpl.data.labels import Label, Statement
from dpl.functions.instance import Query
from dpl.graph import support
from dpl.graph.decode import Finding
from dpl.graph.rows import Row
from dpl.stages.verifying import CONTRADICTED, EMPTY, SUPPORTED, verdict_of

# Below this chance of having no evidence, a statement keeps its best sentences. It may be a paraphrase.
SURELY_NONE = 0.7
SHORT_ANSWER = 3  # Words. So few may all be other words for what the document says.


def label(
    key: Key,
    rows: Sequence[Row],
    findings: Sequence[Finding],
    confidences: Sequence[float],
    chances: np.ndarray,
) -> Label:
    """`chances` is [statements, outcomes], and `confidences` each row's expected F1, if it has evidence."""
    statements: list[Statement] = []
    not_evidence, expected, counts, none_at_all = np.ones(len(findings[0].probabilities)), [], [], 1.0
    for row, finding, confidence in zip(rows, findings, confidences, strict=True):
        own = chances[len(statements) : len(statements) + len(row.query.statements)]
        has_none = ((own[:, EMPTY] > SURELY_NONE) & (not _may_be_reworded(row.query, finding))).tolist()
        statements += _statements(row.query, finding.evidence, own, has_none)
        empty = float(own[:, EMPTY].min())
        not_evidence *= 1 - finding.probabilities * (1 - empty)
        none_at_all *= empty
        if not all(has_none):
            expected.append(confidence * (1 - empty))
            counts.append(len(finding.evidence))
    evidence = tuple(sorted({index for statement in statements for index in statement.evidence}))
    confidence = float(np.average(expected, weights=counts)) if evidence else none_at_all
    probabilities = findings[0].probabilities * (1 - none_at_all) if len(rows) == 1 else 1 - not_evidence
    is_supported = any(statement.support == "supported" for statement in statements)
    return Label(
        *key,
        evidence,
        rounded(probabilities),
        round(confidence, 4),
        None if is_supported else "unsupported",
        tuple(statements),
    )


def gold_label(
    key: Key, evidence: Sequence[int], sentences: int, statements: Sequence[Statement] = ()
) -> Label:
    probabilities = tuple(float(index in evidence) for index in range(sentences))
    is_supported = any(s.support == "supported" for s in statements) if statements else bool(evidence)
    return Label(
        *key,
        tuple(sorted(evidence)),
        probabilities,
        1.0,
        None if is_supported else "unsupported",
        tuple(statements),
    )


def with_gold(found: Label, rows: Sequence[Row], gold: Sequence[int], chances: np.ndarray) -> Label:
    """Gold says which sentences are evidence. A statement that gets some of them counts as supported."""
    document, texts = rows[0].query.document, [text for row in rows for text in row.query.statements]
    matches = np.array([document.matches(text).overlap for text in texts])
    has_none = [not gold or (len(texts) > 1 and not s.evidence) for s in found.statements]
    has_none = [not gold] * len(texts) if all(has_none) else has_none
    statements = []
    for text, own, evidence in zip(texts, chances, _share_out(matches, list(gold), has_none), strict=True):
        verdict = (
            "unsupported" if not evidence else "contradicted" if own[CONTRADICTED] > 0.5 else "supported"
        )
        lacking = support.missing(text, [document.sentences[index] for index in evidence])
        statements.append(Statement.of(text.text, evidence, verdict, float(verdict == "supported"), lacking))  # type: ignore[arg-type]
    label, unseen = (
        gold_label(found.key, gold, len(document.sentences), statements),
        getattr(gold, "unseen", ()),
    )
    pairs = enumerate(zip(label.probabilities, found.probabilities, strict=True))
    return replace(label, probabilities=tuple(guess if i in unseen else known for i, (known, guess) in pairs))


def rounded(probabilities: np.ndarray) -> tuple[float, ...]:
    """To four significant figures."""
    clipped = probabilities.clip(1e-12, 1)
    scale = 10 ** (3 - np.floor(np.log10(clipped)))
    return tuple((np.round(clipped * scale) / scale).tolist())


def _may_be_reworded(query: Query, finding: Finding) -> bool:
    """A short answer keeps the sentences that speak of its question: "three months" for "ninety days"."""
    first, *others = query.question.statements
    is_phrase = len(first.words) <= SHORT_ANSWER and first.text[-1:].isalnum()
    if others or not is_phrase or support.is_refusal(query, first):
        return False
    asked, sentences = query.question.terms, query.document.sentences
    return any(len(asked & sentences[index].terms) >= max(len(asked) / 2, 2) for index in finding.evidence)


def _statements(
    query: Query, evidence: list[int], chances: np.ndarray, has_none: list[bool]
) -> list[Statement]:
    document = query.document
    shares = [[] if has_none[0] else evidence]
    if len(query.statements) > 1:
        found = [document.matches(text) for text in query.statements]
        for own, is_empty in zip(found, has_none, strict=True):
            # The parts were weighed together, and one of many may have been crowded out.
            if (
                not (is_empty or query._context.settings.evidence_size)
                and own.overlap.max() > 2 * own.overlap[evidence].max() + 0.3 * own.rarity.sum()
            ):
                evidence = sorted({*evidence, int(own.overlap.argmax())})
        shares = _share_out(np.array([own.overlap for own in found]), evidence, has_none)
    return [
        Statement.of(
            text.text,
            own,
            verdict_of(outcomes),
            round(float(outcomes[SUPPORTED]), 4),
            support.missing(text, [document.sentences[index] for index in own])
            if text in query.stated
            else (),
        )
        for text, own, outcomes in zip(query.statements, shares, chances, strict=True)
    ]


def _share_out(matches: np.ndarray, evidence: list[int], has_none: Sequence[bool]) -> list[list[int]]:
    """Each sentence goes to the statements that it matches best, or to all if it matches none of them."""
    if not evidence:
        return [[] for _ in has_none]
    wanted = ~np.array(has_none)[:, None]
    own = matches[:, evidence] * wanted
    taken = (own >= 0.8 * own.max(0)) | (own == own.max(1, keepdims=True))
    return [[index for index, take in zip(evidence, row, strict=True) if take] for row in taken & wanted]
