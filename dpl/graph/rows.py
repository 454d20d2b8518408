"""A row of the graph: one query, with all that has been found out about it."""

from dataclasses import dataclass, field

import numpy as np

from dpl.functions.instance import Query


@dataclass(eq=False)
class Row:
    query: Query
    traits: dict[str, float]
    raw: np.ndarray  # [sentences, functions] as they were returned; NaN where a function was not asked
    features: np.ndarray  # The same, as the graph reads them.
    consulted: bool = False  # Whether the preset's costly functions were asked.
    classified: np.ndarray | None = None  # [sentences]: the classifier's log-odds
    # Factors' values are kept, since learning and labelling mostly choose the same candidates.
    factor_values: dict[bytes, np.ndarray] = field(default_factory=dict)
    singles: np.ndarray | None = None  # [sentences, the user's factors]: their values on each alone
