"""Run the notebooks, and store them with their outputs: python notebooks/refresh.py [NOTEBOOK ...]"""

import shutil
import sys
import tempfile
from pathlib import Path

import nbclient
import nbformat

FOLDER = Path(__file__).parent

for path in map(Path, sys.argv[1:] or sorted(FOLDER.glob("*.ipynb"))):
    notebook = nbformat.read(path, as_version=4)
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copy(FOLDER / "leases.csv", scratch)
        nbclient.execute(notebook, cwd=scratch, record_timing=False)
    for cell in notebook.cells:
        if "outputs" in cell:  # Progress bars and warnings say nothing to a reader.
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
    nbformat.write(notebook, path)
