"""Write to the terminal. Text from the user's files never acts as markup or as an escape sequence."""

import io
import logging
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from dpl.plugins import note


def complain(message: str) -> None:
    note(f"error: {message}")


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
