"""`dpl augment` and `dpl consistency`."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import dpl

from .arguments import Columns, Inputs, check_output, read_columns
from .augmentation.growing import augment as augment_corpus
from .augmentation.rules import load_rules
from .augmentation.suggestions import suggest_pairs
from .links import is_original, links
from .scoring import Consistency
from .scoring import consistency as score_predictions


def augment(
    inputs: Inputs,
    out: Annotated[Path | None, Option(metavar="FILE.jsonl", help="Where to write the corpus.")] = None,
    keep: Annotated[float, Option(metavar="SHARE", help="The share of the new questions to keep.")] = 1.0,
    seed: Annotated[int, Option(metavar="N", help="Decides which are kept.")] = 0,
    pairs: Annotated[Path | None, Option(metavar="FILE", help="More antonyms, a pair on each line.")] = None,
    rules: Annotated[
        list[Path] | None, Option(metavar="FILE.py", help="Functions marked @dpl_readers.rule. Repeatable.")
    ] = None,
    synonyms: Annotated[bool, Option("--synonyms", help="Make the synonym baseline instead.")] = False,
    suggest: Annotated[
        bool, Option("--suggest", help="Only print ConceptNet's antonyms for frequent words, for --pairs.")
    ] = False,
    language: Annotated[str, Option(metavar="CODE", help="The built-in rules are for English.")] = "en",
    column: Columns = None,
) -> None:
    """Add the opposite of each question, and chains of cause and effect, with their answers."""
    if suggest == (out is not None):
        raise dpl.DplError("give either --out FILE.jsonl, to write the corpus, or --suggest.")
    if out:
        check_output(out, [*inputs, pairs, *(rules or ())])
        if out.suffix.lower() != ".jsonl":
            raise dpl.DplError(f"{out}: the corpus is written as JSON Lines, so end its name in .jsonl.")
    own = [rule for path in rules or () for rule in load_rules(path)]
    corpus = dpl.load(*inputs, language=language, columns=read_columns(column))
    if out is None:
        _say("# From ConceptNet, unchecked. Delete the lines that are not opposites in your questions.")
        for word, count, (best, *others) in suggest_pairs(corpus, pairs=pairs or ()):
            _say(
                f"# in {count:,} of the questions{'; also ' * bool(others)}{', '.join(others)}",
                f"{word},{best}",
            )
        return
    grown = augment_corpus(corpus, keep=keep, seed=seed, pairs=pairs or (), rules=own, synonyms=synonyms)
    grown.save(out)
    made = Counter(
        (q.meta["relation"], q.meta.get("rule")) for _, q in grown.questions() if not is_original(q)
    )
    linked = Counter(link.relation for link in links(grown))
    rows = [(relation, str(rule), f"{count:,}") for (relation, rule), count in sorted(made.items(), key=str)]
    _say(f"Wrote {out}. Questions: {len(corpus):,} given, {len(grown) - len(corpus):,} new.")
    _say(*_table([("relation", "rule", "questions"), *rows], "<<>") if rows else ())
    _say(f"Links: {linked['symmetric']:,} symmetric, {linked['transitive']:,} transitive.")
    for name in sorted({rule.name for rule in own} - {link.rule for link in links(grown)}):
        _say(f"The rule {name} added nothing.")


def consistency(
    predictions: Annotated[
        Path, Argument(metavar="PREDICTIONS", help="Any model's answers: document_id, question_id, answer.")
    ],
    inputs: Annotated[
        list[Path], Argument(metavar="INPUT", help="The questions answered, as `dpl augment` wrote them.")
    ],
    worst: Annotated[int, Option(metavar="N", min=0, help="How many contradictions to show.")] = 5,
    as_json: Annotated[bool, Option("--json", help="Print the result as JSON.")] = False,
    column: Columns = None,
) -> None:
    """Show a model's accuracy or F1 beside v, how often it contradicts itself."""
    result = score_predictions(predictions, dpl.load(*inputs, columns=read_columns(column)), worst=worst)
    if as_json:
        print(json.dumps({"version": 1, **_plain(vars(result))}))
    else:
        _say(*_report(result))


def _report(result: Consistency) -> Iterator[str]:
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
    yield from ["", *_table([("", "links", "broken", "v", "all answers right"), *rows], "<>>>>")]
    yield "Percentages, with 95% intervals."
    for link, questions, _ in result.worst:
        yield from ["", f"Document {link.document_id}, {link.relation} ({link.rule}):"]
        for one in questions:
            sure = "" if one.probability is None else f" (p = {one.probability:.2f})"
            correct = f"; should be {' | '.join(one.correct or ())}" if one.right is False else ""
            yield from [
                f"  {one.question}",
                f"    → {' | '.join(one.predicted) or 'no answer'}{sure}{correct}",
            ]


def _plain(value: Any) -> Any:
    value = value._asdict() if hasattr(value, "_asdict") else value
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    return list(map(_plain, value)) if isinstance(value, tuple) else value


def _table(rows: Sequence[Sequence[str]], alignment: str) -> list[str]:
    specs = [f"{side}{max(map(len, cells))}" for side, *cells in zip(alignment, *rows, strict=True)]
    return ["  ".join(map(format, row, specs)) for row in rows]


def _say(*lines: str) -> None:
    """Text from the user's files must not act as an escape sequence."""
    for line in lines:
        print("".join(c if c.isprintable() else " " if c.isspace() else ascii(c)[1:-1] for c in line))
