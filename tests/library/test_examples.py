import runpy
from functools import partial
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import graphllm

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_script_compares_its_own_encoder_on_its_own_task(monkeypatch, capsys):
    def names_an_edge_of_friends(messages):
        *_, last = messages[-1]["content"].splitlines()[-1].split(". ")
        return "«ANSWER» " + (last.replace(" knows", ",") if "knows" in last else "0, 0")

    scripted = partial(graphllm.evaluate, llm=names_an_edge_of_friends)
    monkeypatch.setattr(graphllm, "evaluate", scripted, raising=False)
    script = EXAMPLES / "own_task.py"

    results = runpy.run_path(str(script), run_name="__main__")["results"]

    accuracy = results.table(rows="arm", columns="task")["any_edge"]
    assert (accuracy["friends"], accuracy["cl_owl"]) == (1, 0)
    assert "friends" in capsys.readouterr().out
    assert len(script.read_text().splitlines()) <= 30


@pytest.mark.real_model
def test_the_notebook_runs_in_a_kernel(monkeypatch, tmp_path):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    notebook = nbformat.read(EXAMPLES / "compare.ipynb", as_version=4)

    NotebookClient(notebook, timeout=500).execute()

    first, second, third = (
        cell.outputs[-1]["data"] for cell in notebook.cells if cell.cell_type == "code"
    )
    assert "<td>unclear" in first["text/html"]
    assert all(arm in second["text/plain"] for arm in ("tlg_a", "cl_owl", "as_json"))
    assert "as_json" in third["text/plain"]
