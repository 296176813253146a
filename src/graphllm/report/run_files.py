"""The page and the plots in a run's own folder."""

from pathlib import Path
from typing import Any

from graphllm.analysis.results import Results
from graphllm.core.files import write_atomically
from graphllm.core.versions import installed_version
from graphllm.hashing import digest
from graphllm.report.page.build import write_page
from graphllm.report.plotting import save_figure
from graphllm.report.regraph_figures import regraph_figures
from graphllm.report.sentences.notes import notes_of


def write_run_files(results: Results) -> None:
    """Write report.html, and ReGraph's figures where they apply, for the results of one run."""
    [run], metrics = results.runs, results.metrics
    config, data, model = run.config, run.config["data"], metrics["model"] or "none"
    _draw_if_changed(run.path / "plots", {model: metrics["tasks"]})
    title = " on ".join(dict.fromkeys([config["name"], data["name"]]))
    write_page(run.path / "report.html", title, results, warnings=notes_of(results))


def write_training_page(folder: Path, results: Results) -> None:
    """Write report.html for the models of a training run."""
    config = results.runs[0].config
    title = f"{config['name']} on {config['data']['name']}"
    write_page(folder / "report.html", title, results, warnings=notes_of(results))


def _draw_if_changed(folder: Path, by_model: dict[str, Any]) -> None:
    """Drawing takes seconds, so a file notes what the plots in `folder` were drawn from."""

    def state() -> str:
        files = sorted(file.name for file in folder.glob("*"))
        return digest(by_model, files, installed_version("graphllm"))

    note = folder.with_name(".plots-drawn-from")
    if note.is_file() and note.read_bytes() == state().encode():
        return
    note.unlink(missing_ok=True)
    for name, figure in regraph_figures(by_model):
        save_figure(figure, folder / name)
    if folder.is_dir():
        write_atomically(note, [state()])
