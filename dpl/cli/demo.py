"""The command that shows dpl at work on its own sample."""

from importlib import resources
from pathlib import Path
from typing import Annotated

from typer import Option, echo, style

import dpl
from dpl.cli import summary
from dpl.cli.arguments import PresetName
from dpl.data.documents import Document, Question
from dpl.data.settings import Settings
from dpl.functions.presets import line_up
from dpl.inspection.wording import one_line
from dpl.models import Models
from dpl.plugins import note, say
from dpl.system.safe_writing import Output, new_file

# A story, a manual, and linked entries. Any flagged question is shown too.
SHOWN = ("q1", "q14", "q21")
NEW_QUESTION = "What were the new chairs carved from?"  # On the first document. The sample does not ask it.


LONG_QUESTION = "What happened on the night of the storm?"
LONG_ANSWER = (
    "A wave flooded the shed that housed the generator. Marit set her kitchen chairs alight on the cliff. "
    "All nine boats reached the harbour."
)


def demo(
    preset: PresetName = Settings.preset,
    copy_sample: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the sample here, to try other commands on.")
    ] = None,
) -> None:
    """Denoise a small sample, show the evidence, check a long answer, and answer a new question."""
    uses_models = any(function.is_costly for function in line_up(Settings(preset=preset)).functions)
    if copy_sample:
        _copy_sample(copy_sample)
    note("Denoising the sample." + " Models are fetched the first time." * uses_models)
    corpus = dpl.sample()
    run = dpl.denoise(corpus, preset=preset)
    for document, question in corpus.questions():
        label = run[question.id]
        if question.id in SHOWN or label.flag == "unsupported":
            _show(document, question, label)
    _check(run, corpus.documents[0])
    if uses_models:
        _answer(run, corpus.documents[0], NEW_QUESTION)
    say(
        *summary.labels(run),
        f"Evidence F1 against model-labelled gold that the run never saw: {run.evaluate()['f1']:.1f}",
        "On your own data: dpl denoise INPUT --out RUN",
    )


def _show(document: Document, question: Question, label: dpl.Label) -> None:
    echo(style(f"Q: {one_line(question.text)}", bold=True))
    echo(style(f"A: {one_line('; '.join(question.answers or ()))}", bold=True))
    for index, (sentence, probability) in enumerate(
        zip(document.sentences, label.probabilities, strict=True)
    ):
        line = f"{probability:.2f}  {one_line(sentence.text)}"
        echo(
            style(f"> {line}", "green", bold=True)
            if index in label.evidence
            else style(f"  {line}", dim=True)
        )
    if label.flag:
        echo(style("Flagged: the document does not seem to support this answer.", "yellow"))
    echo()


def _check(run: dpl.Run, document: Document) -> None:
    sentences = [sentence.text for sentence in document.sentences]
    asked = {"question": LONG_QUESTION, "answer": LONG_ANSWER}
    (label,) = run.apply([{"sentences": sentences, "questions": [asked]}])
    echo(style(f"Q: {LONG_QUESTION}", bold=True) + " (a long answer, checked statement by statement)")
    for statement in label.statements:
        is_supported = statement.support == "supported"
        lacking = "" if is_supported else f"; the evidence lacks: {', '.join(statement.missing)}"
        verdict = style(f"[{statement.support}{lacking}]", "green" if is_supported else "red", bold=True)
        echo(f"{style(f'A: {statement.text}', bold=True)} {verdict}")
        for index in statement.evidence:
            echo(style(f"> {label.probabilities[index]:.2f}  {sentences[index]}", "green"))
    echo()


def _answer(run: dpl.Run, document: Document, question: str) -> None:
    note("Training the extractor, to answer a new question.")
    found = run.extract([sentence.text for sentence in document.sentences], question)
    (reading,) = Models(run.settings).read([(question, " ".join(found["sentences"]))])
    answer, probability = reading.best()
    echo(style(f"Q: {question}", bold=True) + " (new, and given with no answer)")
    echo(
        style(f"A: {answer}", bold=True) + f" ({probability:.2f}, by a pretrained reader, from this evidence)"
    )
    for index, sentence in zip(found["evidence"], found["sentences"], strict=True):
        echo(style(f"> {found['probabilities'][index]:.2f}  {one_line(sentence)}", "green", bold=True))
    echo()


def _copy_sample(path: Path) -> None:
    with new_file(path, Output("the sample")) as draft:
        draft.write_bytes(resources.files("dpl").joinpath("sample.jsonl").read_bytes())
