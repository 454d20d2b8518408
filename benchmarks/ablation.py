"""What `default` loses without each family of functions, each factor, EM or the classifier."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import dpl
from benchmarks.splits import report_set
from benchmarks.statistics import difference, f1_scores, print_table
from dpl.functions.presets import CLASSIFIER, catalogue, presets

SETS = ("multirc", "hotpotqa-a")


def ablations() -> dict[str, dict[str, Any]]:
    signals = [catalogue()[name] for name in presets()["default"].priors if name != CLASSIFIER]
    factors = [signal.name for signal in signals if isinstance(signal, dpl.Factor)]
    families = defaultdict(list)
    for signal in signals:
        if isinstance(signal, dpl.LabelingFunction):
            families[signal.function.__module__.rpartition(".")[2]].append(signal.name)
    return {
        **{f"The functions of `{family}.py`": {"drop": names} for family, names in families.items()},
        "All factors": {"drop": factors},
        **{f"`{name}`": {"drop": [name]} for name in factors},
        "EM and the classifier": {"rounds": 0},
        "The classifier": {"drop": [CLASSIFIER]},
    }


def main(data: Path, work: Path) -> None:
    corpora = [report_set(data, name) for name in SETS]
    whole = [f1_scores(corpus, dpl.denoise(corpus).labels) for corpus in corpora]
    rows = []
    for description, options in ablations().items():
        without = [f1_scores(corpus, dpl.denoise(corpus, **options).labels) for corpus in corpora]
        rows.append([description, *map(difference, corpora, without, whole)])
    print_table("F1 change when `default` goes without", ["Left out", *SETS], rows)
