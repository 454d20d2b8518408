"""What a run found and learned, in sentences that the command line, the notebook and the report share."""

from collections import Counter
from collections.abc import Iterator

from dpl.inspection.wording import counted, percent
from dpl.runs.data import RunData

_STATUSES = {
    "inverted": "Inverted, so counted against their prior: {}.",
    "redundant": "Redundant, since others say much the same: {}.",
    "rare": "Too rare to judge, so left at their prior: {}.",
    "prior": "The data cannot tell what these are worth, so they keep their prior: {}.",
}


def verdicts(run: RunData) -> Iterator[str]:
    counts = Counter(statement.support for label in run.labels for statement in label.statements)
    if total := counts.total():
        parts = [
            f"{counts[name]:,} {name} ({percent(counts[name] / total)})"
            for name in ("supported", "unsupported", "contradicted")
        ]
        yield f"Of {counted(total, 'statement')}: {', '.join(parts)}."


def usage(run: RunData) -> Iterator[str]:
    for name, used in run.summary.usage.items():
        tokens = f"{used['input_tokens']:,} input tokens and {used['output_tokens']:,} output tokens"
        cached = f" The cache answered {used['cached']:,} more." if used["cached"] else ""
        yield f"{name} used {counted(used['calls'], 'call')}, with {tokens}.{cached}"
        for cause, count in used["abstentions"].items():
            yield f"{name} abstained on {counted(count, 'question')}, where replies {cause}."


def learning(run: RunData) -> Iterator[str]:
    summary = run.summary
    if summary.gold:
        yield f"Gold for {counted(len(summary.gold), 'question')} was kept, and informed sizes and weights."
    rounds = counted(len(summary.rounds), "round")
    if not summary.rounds:
        why = (
            "there was no gold, and no function of yours that could be weighed"
            if run.settings.rounds
            else "EM did not run"
        )
        yield f"Every weight is its prior: {why}."
    else:
        yield (
            f"EM converged in {rounds}."
            if summary.converged
            else f"EM did not converge in {rounds}; --rounds allows more."
        )
    if run.model.classifier == "linear":
        yield "The classifier learned from some questions, and carried that to the others."
    for name, count in summary.asked.items():
        yield f"{name} was asked about {counted(count, 'question')}, those in most doubt."
    yield from usage(run)
    own = {
        n: r for n, r in run.weight_records.items() if n not in summary.built_in and r["kind"] != "verifier"
    }
    for status, meaning in _STATUSES.items() if run.settings.rounds else ():
        if names := [name for name, record in own.items() if record["status"] == status]:
            yield meaning.format(", ".join(names))
    if unsure := [
        name
        for name, record in own.items()
        if record["status"] in ("prior", "redundant") and not record["copy_of"]
    ]:
        yield f"Twenty corrections would measure one: dpl review RUN --function {unsure[0]} --count 20"
    if summary.standing_aside:
        yield f"Standing aside in the language {run.settings.language}: {', '.join(summary.standing_aside)}."
