"""The manual's notebook, in a real kernel."""

import math
from pathlib import Path

import nbformat
from nbclient import NotebookClient


def test_the_notebook_runs_and_shows_tables_and_a_figure(tmp_path):
    notebook = nbformat.read(Path(__file__).parents[2] / "docs/notebook.ipynb", as_version=4)
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [it.outputs for it in notebook.cells if it.cell_type == "code"]
    fit, frame, _, figure, compared, *_ = (it[-1].data for it in outputs)
    assert f"{math.log(65 / 35):.4f}" in fit["text/html"] and len(fit["text/plain"]) < 200
    assert "standard_error" in frame["text/html"]
    assert "image/png" in figure
    assert "Akaike weight" in compared["text/html"]
