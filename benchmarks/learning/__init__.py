"""How much of what a function, gold or a budget could give, learning gets."""

from pathlib import Path

from benchmarks.learning import teachers, worth


def main(data: Path, work: Path) -> None:
    worth.main(data, work)
    teachers.main(data, work)
