"""The commands that show what a run learned."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import dpl
from dpl.cli import summary
from dpl.cli.arguments import RunFolder
from dpl.functions import files
from dpl.plugins import say


def weights(folder: RunFolder) -> None:
    """Show each function's and factor's prior and learned weight."""
    run = dpl.load_run(folder)
    own_first = sorted(run.weight_records.items(), key=lambda item: item[0] in run.summary.built_in)
    say(*summary.weights(dict(own_first), "name"))


def report(
    folder: RunFolder,
    out: Annotated[Path | None, Option(metavar="FILE", help="RUN/report.html by default.")] = None,
) -> None:
    """Write one HTML file for browsing and correcting a run."""
    run = dpl.load_run(folder)
    path = out or folder / "report.html"
    run.report(path)
    say(f"Wrote {path}. Open it in a browser; it works offline.")


def try_functions(
    file: Annotated[Path, Argument(metavar="FILE.py", help="Your functions and factors.")], folder: RunFolder
) -> None:
    """Dry-run labeling functions and factors against a run's labels."""
    run = dpl.load_run(folder)
    with files.loaded([file]) as signals:
        for signal in signals:
            say(str(run.dry_run(signal)), "")


def compare(
    first: Annotated[Path, Argument(metavar="RUN1", help="The earlier run.")],
    second: Annotated[Path, Argument(metavar="RUN2", help="The later run.")],
) -> None:
    """Show the weights and evidence that differ between two runs."""
    say(str(dpl.load_run(first).compare(dpl.load_run(second))))
