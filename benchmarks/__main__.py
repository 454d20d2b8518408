"""Print the manual's figures as Markdown tables. docs/benchmarks.md says what DATA holds."""

import argparse
import importlib
import os
from pathlib import Path

NAMES = (
    "accuracy",
    "verdicts",
    "unseen",
    "learning",
    "budgets",
    "ablation",
    "extractor",
    "speed",
    "rerun",
    "scale",
    "negatives",
    "collection",
    "readers",
    "reader_evidence",
    "augmentation",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", help=f"by default all of: {', '.join(NAMES)}")
    parser.add_argument("--work", type=Path, default=Path("runs/benchmarks"), help="holds caches and results")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(NAMES):
        parser.error(f"no benchmark is named {', '.join(sorted(unknown))}")
    arguments.work.mkdir(parents=True, exist_ok=True)

    from dpl import conceptnet

    # The benchmarks have a cache of their own, and share the user's ConceptNet.
    os.environ["DPL_CONCEPTNET"] = str(conceptnet.path())
    os.environ |= {"DPL_CACHE": str(arguments.work / "cache"), "OMP_NUM_THREADS": "1"}
    for name in arguments.names or NAMES:
        importlib.import_module(f"benchmarks.{name}").main(arguments.data, arguments.work)


if __name__ == "__main__":
    main()
