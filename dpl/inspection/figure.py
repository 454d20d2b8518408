"""What all plots share."""

import io
from typing import Self

from matplotlib.figure import Figure

from dpl.inspection.wording import one_line

BLUE, ORANGE, GREY = "#1f5fbf", "#d9541e", "#6b7280"


class Plot(Figure):
    """Made without pyplot, so it needs no display, is never shown twice and need not be closed."""

    def __init__(self, width: float, height: float) -> None:
        super().__init__((width, height), layout="constrained", facecolor="white")

    def finish(self, note: str) -> Self:
        for axes in self.axes:
            axes.spines[["top", "right"]].set_visible(False)
        self.supxlabel(note, fontsize=8.5, color=GREY)
        return self

    def _repr_png_(self) -> bytes:
        """A notebook only learns to show plain figures once pyplot has been used."""
        image = io.BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


def literal(text: str, longest: int = 36) -> str:
    """Matplotlib would read whatever lies between two dollar signs as mathematics."""
    return one_line(text, longest).replace("$", r"\$")
