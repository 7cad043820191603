"""The tour runs, and shows what its text says."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient


def test_the_tour(tmp_path):
    notebook = nbformat.read(Path(__file__).parents[2] / "examples/tour.ipynb", as_version=4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [
        output["data"]["text/plain"]
        for cell in notebook.cells
        for output in cell.get("outputs", [])
        if output["output_type"] == "execute_result"
    ]
    checked, broken, repaired, searched, runs, scores = shown
    assert "Holds on the 4 cells" in checked
    assert "Counterexample at n=" in broken
    assert "Holds on the 4 cells" in repaired
    assert "None found" in searched
    assert "asam_sharpness" in runs and "asam_sharpness" in scores
    assert not list(tmp_path.iterdir())
