"""Plots of a run's weights and functions."""

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy.cluster import hierarchy

from dpl.errors import DplError
from dpl.inspection import signals
from dpl.inspection.figure import BLUE, GREY, ORANGE, Plot, literal
from dpl.runs.data import RunData

STATUS_COLOURS = {
    "learned": BLUE,
    "inverted": ORANGE,
    "redundant": "#8e5bb5",
    "prior": GREY,
    "rare": "#b99a2e",
}


def plot_weights(run: RunData, count: int) -> Figure:
    names = signals.leading(run, run.weight_records, _checked(count))
    table = run.weights.loc[names].assign(row=range(len(names)))
    figure = Plot(8, 1.7 + 0.23 * max(len(names), 3))
    axes = figure.subplots()
    axes.axvline(0, color="black", linewidth=0.6)
    axes.scatter(table.prior, table.row, 60, "none", edgecolors=GREY, label="prior belief", zorder=3)
    for status, colour in STATUS_COLOURS.items():
        if len(rows := table[table.status == status]):
            measured = rows.dropna(subset="low")
            axes.hlines(measured.row, measured.low, measured.high, colour, linewidth=3, alpha=0.4)
            label = "prior kept" if status == "prior" else status
            axes.scatter(rows.weight, rows.row, 22, colour, label=label, zorder=4)
    axes.set_yticks(table.row, map(literal, names), fontsize=9)
    if len(own := table[~table.index.isin(run.summary.built_in)].dropna(subset="changed")):
        beside = axes.secondary_yaxis("right")
        beside.set_yticks(own.row, [f"changed {count:,.0f}" for count in own.changed], fontsize=9)
        beside.tick_params(length=0)
    for tick, name in zip(axes.get_yticklabels(), names, strict=True):
        tick.set_fontweight("normal" if name in run.summary.built_in else "bold")
    axes.set(ylim=(len(names) - 0.3, -0.7), xlabel="weight, with its 90% interval if it was measured")
    axes.grid(color="0.93")
    axes.set_axisbelow(True)
    figure.legend(loc="outside upper right", ncols=6, frameon=False, fontsize=9, handletextpad=0.1)
    return figure.finish(
        _left_out(
            run, list(run.weight_records), names, "Yours come first, with the questions that each changed."
        )
    )


def plot_rounds(run: RunData, count: int) -> Figure:
    rounds, idle = run.summary.rounds, signals.idle(run)
    paths = {
        name: [record["prior"], *(r.weights.get(name, 0) for r in rounds)]
        for name, record in run.weight_records.items()
        if name not in idle
    }
    moved = sorted((n for n in paths if np.ptp(paths[n]) > 0.005), key=lambda n: -np.ptp(paths[n]))
    named = moved[: _checked(count)]
    figure = Plot(8, 6)
    weights, objective = figure.subplots(2, sharex=True, height_ratios=[3, 1])
    for name in paths.keys() - named:
        weights.plot(paths[name], color="0.85", linewidth=1, marker=".", markersize=3)
    lines = [
        weights.plot(paths[name], color=colormaps["tab10"](k % 10), marker="o", markersize=4)[0]
        for k, name in enumerate(named)
    ]
    if named:
        labels = [f"{literal(name)} ({paths[name][-1] - paths[name][0]:+.2f})" for name in named]
        weights.legend(lines, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=9)
    weights.set_ylabel("weight")
    objective.plot(range(1, len(rounds) + 1), [r.objective for r in rounds], color="black", marker="o")
    objective.set(xlabel="round of EM", ylabel="objective", xlim=(-0.2, max(len(rounds), 1) + 0.2))
    objective.ticklabel_format(axis="y", useOffset=False)
    objective.xaxis.set_major_locator(MaxNLocator(integer=True))
    objective.xaxis.set_major_formatter(lambda value, _: f"{value:.0f}" if value else "prior")
    if not rounds:
        return figure.finish("There was nothing to learn, so every weight is its prior.")
    return figure.finish("The weights that moved most are named." if named else "No weight left its prior.")


def plot_correlation(run: RunData, count: int) -> Figure:
    functions = list(run.function_kinds)
    names = signals.leading(run, functions, _checked(count))
    columns = [functions.index(name) for name in names]
    matrix = signals.correlation(
        (raw[:, columns] for raw in run.raw_votes.values()), signals.score_columns(run)[columns]
    )
    if len(names) > 2:
        tree = hierarchy.linkage(1 - np.abs(matrix[np.triu_indices(len(names), 1)]).clip(0, 1), "average")
        order = hierarchy.leaves_list(tree)
        matrix, names = matrix[np.ix_(order, order)], [names[k] for k in order]
    side = 3.5 + 0.3 * len(names)
    figure = Plot(side + 1, side)
    axes = figure.subplots()
    if names:
        image = axes.imshow(matrix, cmap="RdBu_r", vmin=-1, vmax=1)
        figure.colorbar(image, shrink=0.6, label="correlation within questions")
    for (row, column), value in np.ndenumerate(matrix):
        if row != column and abs(value) >= 0.3:
            colour = "white" if abs(value) > 0.6 else "black"
            text = f"{value:.2f}".replace("0.", ".")
            axes.text(column, row, text, ha="center", va="center", fontsize=7, color=colour)
    labels = [literal(name) for name in names]
    axes.set_xticks(range(len(names)), labels, rotation=45, ha="right", rotation_mode="anchor", fontsize=9)
    axes.set_yticks(range(len(names)), labels, fontsize=9)
    return figure.finish(_left_out(run, functions, names, "Similar functions are neighbours."))


def _left_out(run: RunData, names: list[str], shown: list[str], note: str) -> str:
    idle = len(set(signals.idle(run)) & set(names))
    counts = {"idle on this corpus": idle, "less influential": len(names) - len(shown) - idle}
    reasons = ", ".join(f"{count} {reason}" for reason, count in counts.items() if count)
    return f"{note} Not shown: {reasons}." if reasons else note


def _checked(count: int) -> int:
    if count < 1:
        raise DplError(f"the number to plot must be 1 or more, not {count}.")
    return count
