"""What a command says of the run that it has made."""

import shlex
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, get_args

from dpl.data.corpus import Corpus
from dpl.data.labels import Support
from dpl.inspection import outcome
from dpl.inspection.wording import counted, one_line, percent
from dpl.plugins import table
from dpl.run import Run

_SKIPPED_SHOWN, _UNREAD_SHOWN = 3, 10
_FLAGS = {"unsupported": "whose answer seems unsupported", "no_answer": "with an empty answer"}
_MEASURES = {"f1": "F1", "precision": "Precision", "recall": "Recall", "exact": "Exact match"}


def labels(run: Run) -> Iterator[str]:
    documents = run.corpus.collection.size if run.corpus.collection else len(run.corpus.documents)
    size = f"{counted(len(run), 'question')} on {counted(documents, 'document')}"
    yield from searched(run.corpus)
    yield f"Labelled {size} in {run.summary.seconds:.0f} s, with the preset {run.settings.preset}."
    yield from map(one_line, run.corpus.choices)
    yield from outcome.verdicts(run)
    for flag, count in Counter(label.flag for label in run if label.flag).items():
        yield f"Flagged {counted(count, 'question')} {_FLAGS[flag]}."
    if skipped := run.corpus.skipped:
        yield f"Skipped {counted(len(skipped), 'bad record')}, which run.json lists under `skipped`:"
        yield from (f"  {one_line(problem)}" for problem in skipped[:_SKIPPED_SHOWN])
        yield from ["  …"] * (len(skipped) > _SKIPPED_SHOWN)


def searched(corpus: Corpus, listed_in: str | None = "run.json") -> Iterator[str]:
    if collection := corpus.collection:
        passages = counted(len(collection.passages), "passage")
        yield f"The collection has {passages} from {counted(collection.size, 'document')}."
        if unread := collection.unread:
            shown = unread[:_UNREAD_SHOWN] if listed_in else unread
            yield f"Could not read {len(unread):,} of its files or records, or not in full:"
            yield from (f"  {one_line(problem)}" for problem in shown)
            if len(shown) < len(unread):
                yield f"  … and {len(unread) - len(shown):,} more, which {listed_in} lists under `unread`."


def learning(run: Run) -> Iterator[str]:
    origin = "as given" if run.settings.evidence_size else "on average; --evidence-size sets it"
    yield f"Sentences of evidence for a question: {run.summary.evidence_size:g} ({origin})."
    yield from map(one_line, outcome.learning(run))
    if own := {
        name: record for name, record in run.weight_records.items() if name not in run.summary.built_in
    }:
        yield ""
        yield from weights(own, "your function")


def weights(records: Mapping[str, Mapping[str, Any]], title: str) -> list[str]:
    rows = [
        [
            name,
            record["kind"],
            f"{record['prior']:z.2f}",
            f"{record['weight']:z.2f}",
            "–" if record["low"] is None else f"{record['low']:z.2f} to {record['high']:z.2f}",
            percent(record["coverage"]),
            percent(record["conflicts"]),
            "–" if record["changed"] is None else f"{record['changed']:,}",
            record["status"] + (f", a copy of {record['copy_of']}" if record["copy_of"] else ""),
        ]
        for name, record in records.items()
    ]
    header = [title, "kind", "prior", "weight", "interval", "coverage", "conflicts", "changed", "status"]
    return table([header, *rows], "<<>>>>>><")


def scores(found: Mapping[str, float]) -> Iterator[str]:
    def count(name: str, noun: str) -> str:
        return counted(int(found[name]), noun)

    if "f1" in found:
        yield from table([[title, f"{found[measure]:.1f}"] for measure, title in _MEASURES.items()], "<>")
        missing = f"; {found['missing']:,} more have gold but no label" if found["missing"] else ""
        yield f"Averaged over {count('questions', 'question')}{missing}."
        if found["given"]:
            yield f"Left out {count('given', 'question')} whose gold the run was given."
    if "source_f1" in found:
        yield (
            f"Documents cited: F1 {found['source_f1']:.1f}, precision {found['source_precision']:.1f} and "
            f"recall {found['source_recall']:.1f}, over {count('source_questions', 'question')}."
        )
    if "supported" in found:
        yield f"Statements: {', '.join(f'{found[name]:,} {name}' for name in get_args(Support))}."
    if "verdicts" in found:
        auroc = f", and the AUROC is {found['verdict_auroc']:.3f}" if "verdict_auroc" in found else ""
        yield (
            f"On supported or not, {found['verdict_accuracy']:.1f}% agree with "
            f"{count('verdicts', 'gold verdict')}{auroc}."
        )


def next_steps(folder: Path) -> Iterator[str]:
    run = shlex.quote(str(folder))
    yield f"\nThe labels are in {folder / 'labels.jsonl'}. Next:"
    steps = [
        [f"dpl report {run}", "browse the labels and weights"],
        [f"dpl review {run}", "correct a few, to give back with --gold"],
        [f"dpl export {run} --out labels.csv", "or pairs, triplets and more, with --format"],
    ]
    yield from (f"  {line}" for line in table(steps, "<<"))
