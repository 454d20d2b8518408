"""One HTML file that shows a run and collects corrections, with no server and no network."""

import base64
import hashlib
import json
from importlib import resources
from os import PathLike
from pathlib import Path

from dpl.errors import DplError
from dpl.inspection.display import templates
from dpl.inspection.report.assessment import Assessment
from dpl.inspection.report.page_data import page_data
from dpl.inspection.report.rerun_command import rerun_command
from dpl.inspection.report.weight_table import WeightTable
from dpl.inspection.wording import counted, percent
from dpl.runs import storage
from dpl.runs.data import RunData
from dpl.system.safe_writing import new_file

# A local file cannot import modules, so these are joined into one script. The last one starts the page.
SCRIPTS = (
    *("run", "elements", "corrections", "actions", "gold_file", "search"),
    *("reasons", "passage", "question", "progress", "browsing", "controls"),
)


def write_report(run: RunData, path: str | PathLike[str] | None) -> Path:
    if path is None:
        if run.folder is None:
            raise DplError('the run has no folder yet. Save it first, or name a file: report("report.html").')
        if storage.own_folder(run) is None:
            raise DplError(f'{run.folder} no longer holds this run. Name a file: report("report.html").')
        path = run.folder / storage.REPORT_NAME
    page = _page(run)
    # A report is not meant to be edited: corrections stay in the browser.
    with new_file(path, storage.REPORT, overwrite=True, inputs=storage.inputs_of(run)) as draft:
        draft.write_text(page, encoding="utf-8", errors="backslashreplace")
    return Path(path).expanduser()


def _page(run: RunData) -> str:
    style = _source("page.css")
    script = "\n".join(['"use strict";', *(_source(f"scripts/{name}.js") for name in SCRIPTS)])
    data = json.dumps(page_data(run), ensure_ascii=False, separators=(",", ":"))
    template = templates().get_template("report/page.html")
    return template.render(
        title=", ".join(Path(source.path).name for source in run.corpus.sources[:3]),
        run=run,
        assessment=Assessment(run),
        weights=WeightTable(run),
        rerun=rerun_command(run),
        counted=counted,
        percent=percent,
        policy=f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "base-uri 'none'; form-action 'none'",
        style=style,
        script=script,
        data=data.replace("<", "\\u003c"),  # Only a "<" can end the script element that holds the data.
    )


def _source(name: str) -> str:
    return resources.files(__name__).joinpath(name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
