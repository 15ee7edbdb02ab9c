"""The example notebook, in a real kernel."""

import json
import zipfile

import nbformat
from nbclient import NotebookClient

from tests.support.command import zorlek
from zorlek.lib.resources import DOCS_DIR


def test_the_notebook_goes_from_a_tape_to_an_accepted_package(tmp_path, monkeypatch):
    monkeypatch.delenv("DJANGO_SETTINGS_MODULE")
    monkeypatch.delenv("PYTHONPATH")  # the notebook uses pandas
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    notebook = nbformat.read(DOCS_DIR / "examples/research.ipynb", 4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert [output for output in outputs if output.get("name") == "stderr"] == []
    assert "".join(output.get("text", "") for output in outputs).endswith("2 of 2 runs\n")
    drawn = "".join(output.get("data", {}).get("text/html", "") for output in outputs)
    assert 'aria-label="cash"' in drawn
    assert "Out of sample" in drawn
    assert zipfile.ZipFile(tmp_path / "learner.zip").namelist() == ["bot.py", "requirements.txt"]
    verdict = json.loads(zorlek("check", tmp_path / "learner.zip", "--json").stdout)
    assert (verdict["status"], verdict["warnings"]) == ("ok", [])
