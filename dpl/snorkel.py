"""Run Snorkel's labeling functions, and give Snorkel our rows."""

from dpl.functions.snorkel import from_snorkel, to_frame

__all__ = ["from_snorkel", "to_frame"]
