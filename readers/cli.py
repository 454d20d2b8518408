"""The readers' commands. Nothing here imports torch until a command runs."""

import json
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import dpl

from .augmentation.growing import augment as augment_corpus
from .augmentation.rules import Rule
from .augmentation.suggestions import suggest_pairs
from .logic.links import is_original, links
from .model import storage
from .model.recipes import HEAD_NAMES, RECIPES, choose_recipe
from .scoring.report import plain, report
from .scoring.scores import consistency as score_predictions

say = dpl.plugins.say
Device = Annotated[str | None, Option(metavar="NAME", help="cpu or cuda. By default, a GPU if there is one.")]
Language = Annotated[
    str | None, Option(metavar="CODE", help="By default English, which the built-in rules need.")
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an earlier output that has been edited.")]


def _first_record(path: Path) -> Any:
    with path.open(encoding="utf-8") as lines:
        return json.loads(lines.readline())


def _is_augmented(path: Path) -> bool:
    with path.open(encoding="utf-8") as lines:
        return "paragraphs" in _first_record(path) and any(
            '"sources": [' in n and '"rule": ' in n for n in lines
        )


AUGMENTED = dpl.plugins.Output("an augmented corpus", _is_augmented)
_ANSWER_FIELDS = ["document_id", "question_id", "question", "answer", "probability", "evidence"]
ANSWERS = dpl.plugins.Output("a reader's answers", lambda path: [*_first_record(path)][:6] == _ANSWER_FIELDS)


def augment(
    inputs: dpl.plugins.Inputs,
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
    language: Language = None,
    column: dpl.plugins.Columns = None,
    overwrite: Overwrite = False,
) -> None:
    """Add the opposite of each question, and chains of cause and effect, with their answers."""
    if suggest == (out is not None):
        raise dpl.DplError("give either --out FILE.jsonl, to write the corpus, or --suggest.")
    read = [*inputs, pairs, *(rules or ())]
    if out:
        dpl.plugins.check_file(out, AUGMENTED, overwrite=overwrite, inputs=read)
        if out.suffix.lower() != ".jsonl":
            raise dpl.DplError(f"{out}: the corpus is written as JSON Lines, so end its name in .jsonl.")
    corpus = dpl.load(*inputs, language=language, columns=dpl.plugins.read_columns(column))
    if out is None:
        say("# From ConceptNet, unchecked. Delete the lines that are not opposites in your questions.")
        for word, count, (best, *others) in suggest_pairs(corpus, pairs=pairs or ()):
            say(
                f"# in {count:,} of the questions{'; also ' * bool(others)}{', '.join(others)}",
                f"{word},{best}",
            )
        return
    absent = "rule at its top level. Decorate a function with @dpl_readers.rule."
    with dpl.plugins.definitions(rules or (), lambda value: isinstance(value, Rule), absent) as own:
        grown = augment_corpus(corpus, keep=keep, seed=seed, pairs=pairs or (), rules=own, synonyms=synonyms)
    with dpl.plugins.new_file(out, AUGMENTED, overwrite=overwrite, inputs=read) as draft:
        grown.save(draft)
    made = Counter(
        (q.meta["relation"], q.meta.get("rule")) for _, q in grown.questions() if not is_original(q)
    )
    linked = Counter(link.relation for link in links(grown))
    rows = [(relation, str(rule), f"{count:,}") for (relation, rule), count in sorted(made.items(), key=str)]
    say(*corpus.choices, f"Wrote {out}. Questions: {len(corpus):,} given, {len(grown) - len(corpus):,} new.")
    say(*dpl.plugins.table([("relation", "rule", "questions"), *rows], "<<>") if rows else ())
    say(f"Links: {linked['symmetric']:,} symmetric, {linked['transitive']:,} transitive.")
    for name in sorted({rule.name for rule in own} - {link.rule for link in links(grown)}):
        say(f"The rule {name} added nothing.")


def consistency(
    predictions: Annotated[
        Path, Argument(metavar="PREDICTIONS", help="Any model's answers: document_id, question_id, answer.")
    ],
    inputs: Annotated[
        list[Path], Argument(metavar="INPUT", help="The questions answered, as `dpl augment` wrote them.")
    ],
    worst: Annotated[int, Option(metavar="N", min=0, help="How many contradictions to show.")] = 5,
    answer_column: Annotated[
        str | None, Option(metavar="NAME", help="The column of PREDICTIONS that holds the model's answers.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the result as JSON.")] = False,
    column: dpl.plugins.Columns = None,
) -> None:
    """Show a model's accuracy or F1 beside v, how often it contradicts itself."""
    corpus = dpl.load(*inputs, language="en", columns=dpl.plugins.read_columns(column))
    result = score_predictions(predictions, corpus, worst=worst, answer_column=answer_column)
    say(*([json.dumps({"version": 1, **plain(result)})] if as_json else [*corpus.choices, *report(result)]))


def train_reader(
    inputs: dpl.plugins.Inputs,
    out: Annotated[Path, Option(metavar="READER", help="The folder to write the reader to.")],
    evidence: Annotated[
        Path | None, Option(metavar="RUN", help="Read this run's extracted evidence, not whole documents.")
    ] = None,
    denoise: Annotated[
        str | None, Option(metavar="PRESET", help="Denoise the input first, into the folder of --evidence.")
    ] = None,
    augment: Annotated[
        bool | None,
        Option(
            "--augment/--no-augment",
            help="Add opposite and chained questions. By default, where a rule applies.",
        ),
    ] = None,
    recipe: Annotated[str, Option(metavar="NAME", help=f"One of: {', '.join(RECIPES)}.")] = "default",
    encoder: Annotated[
        str | None,
        Option(metavar="NAME", help="base (the default), small, a Hugging Face name, or a folder."),
    ] = None,
    head: Annotated[
        str | None,
        Option(metavar="NAME", help=f"One of: {', '.join(HEAD_NAMES)}. By default, the one that fits."),
    ] = None,
    epochs: Annotated[int | None, Option(metavar="N", help="The most passes over the questions.")] = None,
    seed: Annotated[int | None, Option(metavar="N", help="The same seed gives the same reader.")] = None,
    change: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME=VALUE", help="Change a setting of the recipe. Repeatable."),
    ] = None,
    language: Language = None,
    column: dpl.plugins.Columns = None,
    device: Device = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace an earlier reader in that folder.")
    ] = False,
) -> None:
    """Train a reader that answers consistently.

    If it is interrupted, the same command goes on from the last checkpoint.
    """
    named = {"encoder": encoder, "head": head, "epochs": epochs, "seed": seed}
    changes = dpl.plugins.assignments(change, "--set takes NAME=VALUE, as in stride=64")
    settings = {name: _value(text) for name, text in changes.items()}
    settings |= {name: value for name, value in named.items() if value is not None}
    choose_recipe(recipe, settings)  # A mistake should not wait for torch.
    corpus = dpl.load(*inputs, language=language, columns=dpl.plugins.read_columns(column))

    from .training.train import train_reader

    stages: dict[str, Any] = {"evidence": evidence, "denoise": denoise, "augment": augment}
    reader = train_reader(
        corpus, out, recipe=recipe, device=device, overwrite=overwrite, **stages, **settings
    )
    summary, name = reader.summary, reader.head.name
    say(
        *corpus.choices,
        f"Trained the {name} head on {summary['trained_on']:,} questions, from {reader.head.recipe.encoder}.",
    )
    counts = {
        "added": "Opposite and chained questions added",
        "links": "Symmetric and transitive links in training",
        "unanswered": "Left out, since they have no answer",
        "unusable": f"Left out, since the {name} head cannot give their answers from its sentences",
    }
    for key, label in counts.items():
        if summary[key]:
            say(f"{label}: {summary[key]:,}.")
    if best := max(reversed(summary["scores"]), key=lambda entry: entry["score"], default=None):
        score = f"{'F1' if name == 'span' else 'accuracy'} {best['score']:.1f}"
        say(f"Kept epoch {best['epoch']}: {score} on {summary['held_out']:,} held-out questions.")
    say(f"Next: dpl answer {out} INPUT --out answers.jsonl")


def answer(
    folder: Annotated[Path, Argument(metavar="READER", help="A folder that `dpl train-reader` wrote.")],
    inputs: dpl.plugins.Inputs,
    out: Annotated[Path, Option(metavar="FILE", help="The JSON Lines file to write.")],
    evidence: Annotated[
        Path | None,
        Option(metavar="RUN", help="Take evidence from this run, not the reader's own extractor."),
    ] = None,
    joint: Annotated[
        bool, Option("--joint/--no-joint", help="Decode linked questions together, so that they agree.")
    ] = True,
    column: dpl.plugins.Columns = None,
    device: Device = None,
    overwrite: Overwrite = False,
) -> None:
    """Answer questions, each with its probability and its evidence."""
    header = storage.read_header(folder)
    read = [folder, header.run, evidence, *inputs]
    dpl.plugins.check_file(out, ANSWERS, overwrite=overwrite, inputs=read)
    corpus = dpl.load(*inputs, language=header.language, columns=dpl.plugins.read_columns(column))

    from .model.reader import load_reader

    records = load_reader(folder, device=device).answer(corpus, evidence=evidence, joint=joint)
    with dpl.plugins.new_file(out, ANSWERS, overwrite=overwrite, inputs=read) as draft:
        draft.write_text("".join(json.dumps(r, ensure_ascii=False) + "\n" for r in records), encoding="utf-8")
    say(*corpus.choices, f"Wrote {len(records):,} answer{'s' * (len(records) != 1)} to {out}.")
    if linked := [record for record in records if record.get("joint")]:
        changed = sum(record["answer"] != record["answer_alone"] for record in linked)
        say(f"Decoded with linked questions: {len(linked):,}. That changed the answer to {changed:,}.")


def _value(text: str) -> Any:
    for parse in (int, float, lambda word: {"true": True, "false": False}[word.lower()]):
        try:
            return parse(text)
        except (ValueError, KeyError):
            pass
    return text
