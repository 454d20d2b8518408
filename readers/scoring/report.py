"""A model's scores, for the terminal and as JSON."""

from collections.abc import Iterator
from dataclasses import is_dataclass
from typing import Any

import dpl

from .scores import Consistency


def report(result: Consistency) -> Iterator[str]:
    yield from result.notes
    if result.score:
        yield f"{result.metric.title()} {result.score} on {result.questions:,} original questions."
    else:
        yield "The corpus has no answers, so v stands alone. Always answering no effect also gives v = 0."
    if result.missing:
        yield f"No prediction for {result.missing:,} of the questions: counted as wrong and as broken."
        yield "Have the model answer this very corpus, the new questions included."
    if not result.overall.links:
        yield "No questions are linked, so there is no v. Run `dpl augment`, and answer the corpus it writes."
        return
    kinds = {"symmetric": result.symmetric, "transitive": result.transitive, "together": result.overall}
    rows = [
        (name, f"{found.links:,}", f"{found.broken:,}", str(found.v or "–"), str(found.all_right or "–"))
        for name, found in kinds.items()
    ]
    yield from ["", *dpl.plugins.table([("", "links", "broken", "v", "all answers right"), *rows], "<>>>>")]
    yield "Percentages, with 95% intervals."
    if alone := result.alone:
        score = f"{alone.metric} {alone.score}, " if alone.score else ""
        yield f"Without joint decoding: {score}v {alone.overall.v}."
    for link, questions, _ in result.worst:
        yield from ["", f"Document {link.document_id}, {link.relation} ({link.rule}):"]
        for one in questions:
            sure = "" if one.probability is None else f" (p = {one.probability:.2f})"
            correct = f"; should be {' | '.join(one.correct or ())}" if one.right is False else ""
            yield from [
                f"  {' '.join(one.question.split())}",
                f"    → {' | '.join(one.predicted) or 'no answer'}{sure}{correct}",
            ]


def plain(value: Any) -> Any:
    value = value._asdict() if hasattr(value, "_asdict") else vars(value) if is_dataclass(value) else value
    if isinstance(value, dict):
        return {name: plain(item) for name, item in value.items()}
    return list(map(plain, value)) if isinstance(value, tuple) else value
