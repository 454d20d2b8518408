"""One HTML file that shows a run and collects corrections, with no server and no network."""

import base64
import hashlib
import json
from importlib import resources
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from dpl.errors import DplError
from dpl.formats.belonging import sentences_checksum
from dpl.inspection import signals
from dpl.inspection.display import templates
from dpl.inspection.overview import Overview
from dpl.inspection.wording import percent
from dpl.runs import storage
from dpl.runs.data import RunData
from dpl.system.cache import digest
from dpl.system.safe_writing import new_file

SHARES_SHOWN = 6


def write_report(run: RunData, path: str | PathLike[str] | None) -> Path:
    if path is None:
        if run.folder is None:
            raise DplError('the run has no folder yet. Save it first, or name a file: report("report.html").')
        if storage.own_folder(run) is None:
            raise DplError(f'{run.folder} no longer holds this run. Name a file: report("report.html").')
        path = run.folder / storage.REPORT_NAME
    style, script = (
        resources.files("dpl.inspection").joinpath(name).read_text(encoding="utf-8")
        for name in ("report.css", "report.js")
    )
    data = json.dumps(_questions(run), ensure_ascii=False, separators=(",", ":"))
    page = (
        templates()
        .get_template("report.html")
        .render(
            title=", ".join(Path(source.path).name for source in run.corpus.sources[:3]),
            overview=Overview(run),
            models=run.summary.models,
            percent=percent,
            **_weights(run),
            policy=f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
            "base-uri 'none'; form-action 'none'",
            style=style,
            script=script,
            # Only a "<" can end the script element that holds the data.
            data=data.replace("<", "\\u003c"),
        )
    )
    # A report is not meant to be edited: corrections stay in the browser.
    with new_file(path, storage.REPORT, overwrite=True, inputs=storage.inputs_of(run)) as draft:
        draft.write_text(page, encoding="utf-8", errors="backslashreplace")
    return Path(path).expanduser()


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _weights(run: RunData) -> dict[str, Any]:
    records, influence, idle = run.weight_records, signals.influence(run), signals.idle(run)
    names = sorted((name for name in records if name not in idle), key=lambda name: -influence[name])
    ends = [0.0, *(records[name][end] for name in names for end in ("prior", "weight"))]
    least, span = min(ends) - 0.3, max(ends) - min(ends) + 0.6

    def place(value: float) -> str:
        """Along the axis that all rows share. A wide interval runs off it."""
        return f"{np.clip((value - least) / span, 0, 1):.1%}"

    rows = [records[name] | {"name": name, "influence": influence[name]} for name in names]
    return {"weights": rows, "idle": idle, "place": place}


def _questions(run: RunData) -> dict[str, Any]:
    """Rows are lists and documents are stored once, to keep a large run small. report.js names the fields."""
    documents = [
        [
            d.id,
            [s.text for s in d.sentences],
            [[p.sentences.start, p.title] for p in d.paragraphs if p.sentences],
        ]
        for d in run.corpus.documents
    ]
    number = {document.id: n for n, document in enumerate(run.corpus.documents)}
    gold, questions = set(map(tuple, run.summary.gold)), []
    for label in run.labels:
        question, shares = run.asked[label.key][1], run.shares.get(label.key, np.zeros(0))
        largest = np.argsort(-np.abs(shares))[:SHARES_SHOWN].tolist()
        questions.append(
            [
                number[label.document_id],
                question.id,
                question.text,
                "; ".join(question.answers or ()),
                label.evidence,
                round(label.confidence, 3),
                "gold" if label.key in gold else label.flag,
                [[i, round(100 * p)] for i, p in enumerate(label.probabilities) if p > 0.005],
                [[k, share] for k in largest if (share := round(float(shares[k]), 2))],
            ]
        )
    # Corrections belong to the corpus, so they carry over to the report of its next run.
    corpus = digest(documents, [row[:4] for row in questions])
    return {
        "corpus": corpus,
        "names": list(run.weight_records),
        "documents": documents,
        "checksums": [sentences_checksum(document) for document in run.corpus.documents],
        "questions": questions,
    }
