"""The arguments and options that several commands take."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import dpl
from dpl.errors import DplError
from dpl.functions.presets import presets
from dpl.plugins import assignments

RunFolder = Annotated[Path, Argument(metavar="RUN", help="A folder that `dpl denoise` wrote.")]
NewRun = Annotated[Path, Option("--out", metavar="RUN", help="The folder to write the run to.")]
ReplaceRun = Annotated[bool, Option("--overwrite", help="Replace an earlier run in that folder.")]
PresetName = Annotated[str, Option(metavar="NAME", help=f"One of: {', '.join(presets())}.")]
FunctionFiles = Annotated[
    list[Path] | None,
    Option("--functions", metavar="FILE.py", help="Your labeling functions and factors. Repeatable."),
]
SkipBad = Annotated[bool, Option("--skip-bad", help="Leave out records that cannot be read, and list them.")]
CollectionPath = Annotated[
    Path | None, Option(metavar="PATH", help="A folder or table of documents, to search for the passages.")
]
JudgeModel = Annotated[
    str | None, Option("--judge", metavar="MODEL", help="Ask a language model about the doubtful questions.")
]
JudgeUrl = Annotated[
    str | None,
    Option(metavar="URL", help="Its server, such as http://localhost:11434/v1. OpenAI's by default."),
]
JudgeKeyEnv = Annotated[
    str | None, Option(metavar="NAME", help="The environment variable that holds that server's key.")
]


def read_judge(model: str | None, url: str | None, key_env: str | None) -> list[dpl.LabelingFunction]:
    if model is None and (url or key_env):
        raise DplError(
            "--judge-url and --judge-key-env describe a judge's server. Name its model with --judge."
        )
    return [] if model is None else [dpl.llm_judge(model, base_url=url, key_env=key_env)]


def read_priors(given: Iterable[str] | None) -> dict[str, float]:
    usage = "--prior takes NAME=NUMBER, as in adjacency=0.5"
    priors = {}
    for name, value in assignments(given, usage).items():
        try:
            priors[name] = float(value)
        except ValueError:
            raise DplError(f"{usage}, not {f'{name}={value}'!r}.") from None
    return priors


def read_budgets(given: Iterable[str] | None) -> dict[str, int | float]:
    usage = "--budget takes NAME=N, a number of questions or a share, as in judge=200 or judge=0.3"
    budgets: dict[str, int | float] = {}
    for name, value in assignments(given, usage).items():
        try:
            budgets[name] = float(value) if "." in value else int(value)
        except ValueError:
            raise DplError(f"{usage}, not {f'{name}={value}'!r}.") from None
    return budgets
