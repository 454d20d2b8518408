import shutil
from pathlib import Path

import nbclient
import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
# Run after the last cell, to hold each notebook to what its text claims.
CLAIMS = {
    "1-first-run": "assert run.evaluate()['f1'] > 70 and (run.folder / 'report.html').is_file()",
    "2-functions-and-factors": "assert len(before.compare(after).questions)",
    "3-inspecting-weights": "assert abs(run.weights.weight['coin_toss']) < 0.75",
    "4-export-and-train": "assert trained > untrained",
    "5-consistent-reader": "assert after.v < before.v and joint.v == 0",
    "6-your-own-csv": "assert plain.evaluate()['f1'] + 10 < first.evaluate()['f1'] < run.evaluate()['f1']",
}


@pytest.fixture(scope="module")
def kernel():
    """One for all notebooks, since each new one would spend seconds on imports."""
    client = nbclient.NotebookClient(new_notebook(), kernel_name="python3", timeout=600)
    with client.setup_kernel():
        yield client


@pytest.fixture
def execute(kernel, tmp_path):
    shutil.copy(NOTEBOOKS[0].with_name("leases.csv"), tmp_path)

    def execute(notebook):
        afresh = new_code_cell(f"__import__('os').chdir({str(tmp_path)!r})\n%reset -f")
        kernel.nb.cells = [afresh, *notebook.cells]
        cells = [kernel.execute_cell(cell, index) for index, cell in enumerate(kernel.nb.cells)]
        return [output for cell in cells for output in cell.get("outputs", [])]

    return execute


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_is_stored_with_its_outputs_and_runs(path, execute):
    notebook = nbformat.read(path, as_version=4)
    stored = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert stored and not any(
        output.output_type == "error" or output.get("name") == "stderr" for output in stored
    )
    plots = sum("run.plot_" in cell.source for cell in notebook.cells)
    notebook.cells.append(new_code_cell(CLAIMS[path.stem]))
    for outputs in (stored, execute(notebook)):
        assert sum("image/png" in output.get("data", {}) for output in outputs) == plots


def test_editing_a_constant_or_a_helper_in_a_cell_changes_the_votes(execute):
    set_up = """
import dpl

WORD = "otters"

def holds(text):
    return WORD in text

@dpl.labeling_function
def mine(x):
    return holds(x.sentence.text)

def show_votes():
    question = {"question": "What do otters eat?", "answer": "urchins"}
    document = {"sentences": ["Sea otters eat urchins.", "The kelp recovers."], "questions": [question]}
    print(dpl.denoise([document], preset="fast", extra=[mine]).votes["mine"].tolist())
"""
    edits = [set_up, 'WORD = "kelp"', "def holds(text):\n    return text.endswith('.')"]
    cells = [new_code_cell(source) for edit in edits for source in (edit, "show_votes()")]
    outputs = execute(new_notebook(cells=cells))
    printed = "".join(output.text for output in outputs if output.get("name") == "stdout")
    assert printed.splitlines() == ["[1.0, -1.0]", "[-1.0, 1.0]", "[1.0, 1.0]"]
