"""Progress bars on standard error."""

import sys

from tqdm import tqdm


def progress_bar(description: str, total: int, unit: str, done: int = 0) -> tqdm:
    """Quick work shows nothing, and a log file gets a line now and then."""
    delay, interval = (1, 0.2) if sys.stderr.isatty() or "ipykernel" in sys.modules else (5, 15)
    return tqdm(
        desc=description,
        total=total,
        initial=done,
        unit=f" {unit}",
        leave=False,
        delay=delay,
        mininterval=interval,
    )
