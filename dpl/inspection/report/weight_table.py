"""The report's table of weights: the user's own first, and then by influence."""

import numpy as np

from dpl.inspection import signals
from dpl.runs.data import RunData

_MARGIN = 0.3  # At each end of the axis, in log-odds.


class WeightTable:
    def __init__(self, run: RunData) -> None:
        records, influence, built_in = run.weight_records, signals.influence(run), run.summary.built_in
        self.idle = signals.idle(run)
        names = sorted(records.keys() - set(self.idle), key=lambda n: (n in built_in, -influence[n], n))
        rows = [records[name] | {"name": name, "influence": influence[name]} for name in names]
        self.groups = {
            "Your own": [row for row in rows if row["name"] not in built_in],
            "Built in": [row for row in rows if row["name"] in built_in],
        }
        ends: list[float] = [0.0, *(records[name][end] for name in names for end in ("prior", "weight"))]
        self._least, self._span = min(ends) - _MARGIN, max(ends) - min(ends) + 2 * _MARGIN

    def place(self, value: float) -> str:
        """Along the axis that all rows share. A wide interval runs off it."""
        return f"{np.clip((value - self._least) / self._span, 0, 1):.1%}"
