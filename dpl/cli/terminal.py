"""Write to the terminal. Text from the user's files never acts as markup or as an escape sequence."""

import io
import logging
import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from dpl.inspection.wording import one_line, printable


def say(*lines: str) -> None:
    """Results go to standard output."""
    print(printable("\n".join(lines)), flush=True)


def note(message: str) -> None:
    """News of work in progress goes to standard error, beside the progress bars."""
    print(one_line(message), file=sys.stderr, flush=True)


def complain(message: str) -> None:
    note(f"error: {message}")


def table(rows: Sequence[Sequence[str]], alignment: str) -> list[str]:
    """Lines that never wrap or cut a cell. `alignment` has a < or a > for each column."""
    cells = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    specs = [f"{side}{width}" for side, width in zip(alignment, widths, strict=True)]
    return ["  ".join(map(format, row, specs)).rstrip() for row in cells]


class _OwnWarnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if record.name.startswith("dpl."):
            note(f"warning: {record.getMessage()}")


@contextmanager
def quiet_libraries() -> Iterator[None]:
    """Show dpl's warnings and no others, unless PYTHONWARNINGS asks for them."""
    # These two libraries log past the root logger.
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    logging.root.addHandler(handler := _OwnWarnings(logging.WARNING))
    try:
        with warnings.catch_warnings():
            if not sys.warnoptions:
                # A filter would not last: libraries put their own in front of it as they are imported.
                warnings.showwarning = lambda *arguments, **options: None
            yield
    finally:
        logging.root.removeHandler(handler)
