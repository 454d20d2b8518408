"""The installed distribution: its version, and how to add an extra to it."""

from importlib import metadata

NAME = "dpl-evidence"


def version() -> str:
    return metadata.version(NAME)


def how_to_install(extra: str) -> str:
    """By path, since dpl is not on PyPI, where its import name belongs to someone else."""
    return f"In a clone of dpl, run: pip install '.[{extra}]'"
