"""The peers' whole commands, as their users would write them. `speed.py` times them.

python -m benchmarks.peers reranker|snorkel EVERY INPUT...
"""

import sys
from collections.abc import Sequence

import dpl
from benchmarks.baselines import questions_of
from dpl.data.settings import Settings
from dpl.functions.presets import line_up


def reranker(documents: Sequence[dpl.Document]) -> None:
    from sentence_transformers import CrossEncoder

    model = CrossEncoder("cross-encoder/ms-marco-MiniLM-L6-v2", local_files_only=True)
    pairs = [(x.query.text, x.sentence.text) for q in questions_of(documents, "en") for x in q.instances]
    model.predict(pairs, show_progress_bar=False)


def snorkel(documents: Sequence[dpl.Document]) -> None:
    """Its rows hold dpl's instances, so it too analyses each text once. It takes no batch functions."""
    import pandas as pd
    from snorkel.labeling import LabelingFunction, PandasLFApplier
    from snorkel.labeling.model import LabelModel

    def vote(row: pd.Series, function: dpl.LabelingFunction) -> int:
        value = function.function(row.x)
        value = value.value if isinstance(value, dpl.Vote) else value
        return int(value > 0) if value else -1

    functions = [f for f in line_up(Settings("fast")).functions if not f.batch]
    applier = PandasLFApplier([LabelingFunction(f.name, vote, {"function": f}) for f in functions])
    rows = pd.DataFrame({"x": [x for question in questions_of(documents, "en") for x in question.instances]})
    matrix, model = applier.apply(rows, progress_bar=False), LabelModel(verbose=False)
    model.fit(matrix, n_epochs=500, seed=0, progress_bar=False)
    model.predict_proba(matrix)


if __name__ == "__main__":
    peer, every, *inputs = sys.argv[1:]
    {"reranker": reranker, "snorkel": snorkel}[peer](list(dpl.load(*inputs).documents)[:: int(every)])
