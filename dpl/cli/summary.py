"""What a command says of the run that it has made."""

import shlex
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from dpl.cli.terminal import table
from dpl.inspection.wording import counted, one_line, percent
from dpl.run import Run

_SKIPPED_SHOWN = 3
_FLAGS = {"unsupported": "whose answer seems unsupported", "no_answer": "with an empty answer"}
_STATUSES = {
    "inverted": "Inverted, so counted against their prior",
    "redundant": "Redundant, since others say much the same",
    "rare": "Too rare to judge, so left at their prior",
}


def labels(run: Run) -> Iterator[str]:
    size = f"{counted(len(run), 'question')} on {counted(len(run.corpus.documents), 'document')}"
    yield f"Labelled {size} in {run.summary.seconds:.0f} s, with the preset {run.settings.preset}."
    yield from map(one_line, run.corpus.choices)
    for flag, count in Counter(label.flag for label in run if label.flag).items():
        yield f"Flagged {counted(count, 'question')} {_FLAGS[flag]}."
    if skipped := run.corpus.skipped:
        yield f"Skipped {counted(len(skipped), 'bad record')}, which run.json lists under `skipped`:"
        yield from (f"  {one_line(problem)}" for problem in skipped[:_SKIPPED_SHOWN])
        yield from ["  …"] * (len(skipped) > _SKIPPED_SHOWN)


def learning(run: Run) -> Iterator[str]:
    summary = run.summary
    origin = "as given" if run.settings.evidence_size else "estimated; --evidence-size sets it"
    yield f"Evidence size: {summary.evidence_size:g} sentences a question ({origin})."
    if summary.gold:
        yield f"Gold for {counted(len(summary.gold), 'question')} was kept, and informed size and weights."
    rounds = counted(len(summary.rounds), "round")
    if not summary.rounds:
        yield "EM did not run: every weight is its prior."
    elif summary.converged:
        yield f"EM converged in {rounds}."
    else:
        yield f"EM did not converge in {rounds}; --rounds allows more."
    own = {name: record for name, record in run.weight_records.items() if name not in summary.built_in}
    for status, meaning in _STATUSES.items():
        # A preset has functions for many kinds of data, so some are rare in any one.
        records = own if status == "rare" else run.weight_records
        if names := [name for name, record in records.items() if record["status"] == status]:
            yield f"{meaning}: {', '.join(names)}."
    if summary.standing_aside:
        yield f"Standing aside in the language {run.settings.language}: {', '.join(summary.standing_aside)}."
    if own:
        yield ""
        yield from weights(own, "your function")


def weights(records: Mapping[str, Mapping[str, Any]], title: str) -> list[str]:
    rows = [
        [
            name,
            record["kind"],
            f"{record['prior']:z.2f}",
            f"{record['weight']:z.2f}",
            f"{record['low']:z.2f} to {record['high']:z.2f}",
            percent(record["coverage"]),
            percent(record["conflicts"]),
            record["status"] + (f", a copy of {record['copy_of']}" if record["copy_of"] else ""),
        ]
        for name, record in records.items()
    ]
    header = [title, "kind", "prior", "weight", "interval", "coverage", "conflicts", "status"]
    return table([header, *rows], "<<>>>>><")


def next_steps(folder: Path) -> Iterator[str]:
    run = shlex.quote(str(folder))
    yield f"\nThe labels are in {folder / 'labels.jsonl'}. Next:"
    steps = [
        [f"dpl report {run}", "browse the labels and weights"],
        [f"dpl review {run}", "correct a few, to give back with --gold"],
        [f"dpl export {run} --out labels.csv", "or pairs, triplets and more, with --format"],
    ]
    yield from (f"  {line}" for line in table(steps, "<<"))
