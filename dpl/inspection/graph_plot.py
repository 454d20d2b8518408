"""A document's factor graph: a column of sentence variables for each question."""

from collections.abc import Iterable

from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Arc

from dpl.data.documents import Document, Key
from dpl.errors import DplError
from dpl.inspection.figure import BLUE, GREY, ORANGE, Plot, literal
from dpl.inspection.wording import one_line
from dpl.runs.data import RunData

QUESTIONS_SHOWN, SENTENCES_SHOWN = 12, 40
FACTOR_ROW = -1.4


def plot_graph(run: RunData, document_id: str, questions: Iterable[str] | None) -> Figure:
    document, keys = _chosen(run, document_id, questions)
    likeliest = sorted(
        (i not in run[key].evidence, -run[key].probabilities[i], i)
        for key in keys
        for i in run.candidates[key]
    )
    candidates = list(dict.fromkeys(i for *_, i in likeliest))
    row_of = {i: row for row, i in enumerate(sorted(candidates[:SENTENCES_SHOWN]))}
    pairs = [sorted((keys.index(a), keys.index(b))) for a, b in run.partners if a in keys and b in keys]
    top = FACTOR_ROW - 0.6 - max((_rise(b - a) for a, b in pairs), default=0)

    figure = Plot(max(8, 5.5 + 0.75 * len(keys)), 2.8 + 0.3 * (len(row_of) - top))
    axes, colours = figure.subplots(), ScalarMappable(Normalize(0, 1), "Blues")
    for column, key in enumerate(keys):
        label, trunk = run[key], column - 0.3
        shown = [i for i in run.candidates[key] if i in row_of]
        rows = [row_of[i] for i in shown]
        axes.vlines(trunk, FACTOR_ROW, max(rows, default=0), GREY, linewidth=0.8)
        axes.hlines(rows, trunk, column + 0.25, GREY, linewidth=0.8)
        axes.scatter([trunk], [FACTOR_ROW], 110, "black", marker="s", zorder=3)
        axes.scatter([column + 0.25] * len(rows), rows, 14, GREY, marker="s", zorder=3)
        axes.scatter(
            [column] * len(rows),
            rows,
            170,
            [colours.cmap(label.probabilities[i]) for i in shown],
            edgecolors=[ORANGE if i in label.evidence else GREY for i in shown],
            linewidths=[2.2 if i in label.evidence else 0.6 for i in shown],
            zorder=4,
        )
    for a, b in pairs:
        middle, rise = (a + b) / 2 - 0.3, _rise(b - a)
        axes.add_patch(Arc((middle, FACTOR_ROW), b - a, 2 * rise, theta1=180, theta2=360, color=BLUE))
        axes.scatter([middle], [FACTOR_ROW - rise], 30, BLUE, marker="D", zorder=3)

    names = [literal(f"{one_line(key.question_id, 12)}: {run.asked[key][1].text}", 44) for key in keys]
    axes.set_xticks(range(len(keys)), names, rotation=30, ha="right", rotation_mode="anchor", fontsize=8)
    texts = [f"{literal(document.sentences[i].text, 52)}  {i}" for i in row_of]
    axes.set_yticks(range(len(row_of)), texts, fontsize=8)
    axes.set(xlim=(-0.7, len(keys) - 0.4), ylim=(len(row_of) - 0.3, top))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    figure.colorbar(colours, ax=axes, shrink=0.5, label="probability of being evidence")
    figure.legend(
        handles=_legend(bool(pairs)),
        title=f"Document {literal(document.id, 70)}",
        loc="outside upper center",
        ncols=5,
        frameon=False,
        fontsize=8.5,
        handletextpad=0.2,
    )
    return figure.finish(
        f"Shown: {len(keys)} of {len(document.questions)} questions, "
        f"and {len(row_of)} of their {len(candidates)} candidate sentences."
    )


def _chosen(run: RunData, document_id: str, questions: Iterable[str] | None) -> tuple[Document, list[Key]]:
    keys = [key for key in run.candidates if key.document_id == document_id]
    if not keys:
        raise DplError(
            f"the run has no document {document_id!r} with an answered question. "
            f"Its first is {next(iter(run.candidates)).document_id!r}."
        )
    named = [questions] if isinstance(questions, str) else questions or ()
    wanted = list(dict.fromkeys(Key(document_id, str(name)) for name in named))
    if unknown := [key.question_id for key in wanted if key not in keys]:
        raise DplError(f"document {document_id!r} has no answered question {unknown[0]!r}.")
    return run.asked[keys[0]][0], wanted or keys[:QUESTIONS_SHOWN]


def _rise(distance: int) -> float:
    return 0.9 * distance**0.6


def _legend(coupled: bool) -> list[Line2D]:
    entries = [
        ("candidate", "o", 10, "white", GREY),
        ("evidence", "o", 10, "white", ORANGE),
        ("labeling functions", "s", 4, GREY, GREY),
        ("factors on the set", "s", 9, "black", "black"),
        *[("pair factors", "D", 5, BLUE, BLUE)] * coupled,
    ]
    return [
        Line2D([], [], linestyle="", label=label, marker=marker, ms=size, mfc=face, mec=edge, mew=1.5)
        for label, marker, size, face, edge in entries
    ]
