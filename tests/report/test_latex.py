import re
import shutil
import subprocess
from pathlib import Path

import pytest

from graphllm import load_results
from graphllm.core.presets import CONF_DIR
from graphllm.report.latex import escape, rows_as_latex
from graphllm.report.names import display_name
from graphllm.report.paper_table import PaperTable
from graphllm.report.summary_table import SummaryTable
from tests.support.folders import simple_run

HOSTILE = [
    r"\input{secret} \end{tabular}",
    "[a]_50% & #1 $x^2$ ~{",
    '*star <b>|"q" !` --',
    "^^5cundefined\nline\x00\x1b[31m\x7f",
    "Erdős–Rényi α≤1 ß 中文 🙂 ą",  # noqa: RUF001
]
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="no pdflatex on PATH")


def latex_of(**report):
    return PaperTable(SummaryTable(load_results("all", **report))).text()


def lines_of(latex):
    return [line.removesuffix(r" \\").split(" & ") for line in latex.splitlines() if " & " in line]


def compile_pdf(*tables):
    """Returns the log. The page is wide, so that no name runs off it."""
    start = r"\documentclass{article}\usepackage{booktabs}\pdfpagewidth=200cm\begin{document}"
    Path("paper.tex").write_text("\n\n".join([start, *tables, r"\end{document}"]))
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape"]
    done = subprocess.run([*command, "paper.tex"], capture_output=True, timeout=120)
    log = done.stdout.decode(errors="replace")
    assert done.returncode == 0, log[-2000:]
    return log


def test_the_best_is_bold_and_real_differences_are_marked():
    simple_run("all", {"tlg_a": 20, "cl_owl": 36, "no_wl": 22, "mine_2": 2})
    latex = latex_of(intervals=False)
    assert lines_of(latex) == [
        ["Method", r"Acc. (\%)"],
        ["TLG-A", "50.0"],
        ["CL-OWL", r"\textbf{90.0}\rlap{$^{+}$}"],
        ["No WL", "55.0"],
        [r"mine\_2", r"5.0\rlap{$^{-}$}"],
    ]
    assert "better and worse than TLG-A" in latex
    assert lines_of(latex_of())[1] == ["TLG-A", "50.0", r"{\scriptsize {[}35.2, 64.8{]}}"]


def test_the_lowest_error_is_the_best_and_ties_share_it():
    simple_run("all", {"a": 10, "b": 30, "c": 30})
    _, *body = lines_of(latex_of(metric=["mae", "prompt_tokens"]))
    best = r"\textbf{0.25}\rlap{$^{+}$}"
    assert body == [["a", "0.75", "198"], ["b", best, "198"], ["c", best, "198"]]


def test_the_user_orders_picks_and_names_rows_and_columns():
    simple_run("all", {"a": 10, "b": 20, "c": 30})
    settings = {"columns": "size", "order": ["c", 30], "only": ["a", "c"], "totals": True}
    heading, *body = lines_of(latex_of(**settings, names={"c": "Ours"}, intervals=False))
    assert heading == ["Method", "Size 30", "Size 10", "Size 20", "All"]
    assert [row[0] for row in body] == ["Ours", "a"]
    assert body[1][1:] == ["23.1", "28.6", "23.1", "25.0"]


def test_each_model_has_its_own_best_and_its_name_once():
    simple_run("all/1", {"a": 10, "b": 12}, "gpt-4o")
    simple_run("all/2", {"a": 32, "b": 30}, "other")
    assert lines_of(latex_of(intervals=False))[1:] == [
        ["GPT-4o", "a", "25.0"],
        ["", "b", r"\textbf{30.0}"],
        ["other", "a", r"\textbf{80.0}"],
        ["", "b", "75.0"],
    ]


@pytest.mark.parametrize("group", ["encoder", "baseline", "task"])
def test_shipped_presets_have_distinct_display_names(group):
    presets = [file.stem for file in (CONF_DIR / group).glob("*.yaml")]
    names = [display_name(name) for name in presets if not name.startswith("free_")]
    assert len(set(names)) == len(names)
    assert [name for name in names if "_" in name] == []


def test_display_names_keep_settings_and_a_users_own_names():
    assert display_name("gpt-4o / cl_owl (hops=2)") == "GPT-4o / CL-OWL (hops=2)"
    assert display_name("arxiv") == "OGBN-ArXiv"
    assert display_name("my_arm") == "my_arm"
    assert display_name("cl_owl (hops=2)", {"cl_owl": "Ours"}) == "Ours (hops=2)"


@pytest.mark.parametrize("caption", ["Four tasks", "Four tasks."])
def test_a_caption_ends_before_the_notes_begin(caption):
    simple_run("all", {"a": 10, "b": 30})
    assert r"\caption{Four tasks. Accuracy" in latex_of(caption=caption)


def test_escaping():
    assert escape("Erdős --x 中") == r"Erd\H{o}s -{}-x {[}U+4E2D{]}"
    rows = [{"arm": "-1", "gap": "-1.5 to +2.0"}, {"arm": "b", "gap": "-"}]
    assert lines_of(rows_as_latex(rows))[1:] == [["-1", "$-$1.5 to $+$2.0"], ["b", "--"]]


@needs_latex
def test_hostile_names_compile_in_every_place(cli, monkeypatch):
    monkeypatch.setattr("graphllm.report.report_files.write_plots", lambda *_: None)
    Path("secret.tex").write_text(r"\errmessage{A name was run}")
    right = {name: 3 * number for number, name in enumerate(HOSTILE)}
    simple_run("all/1", right, HOSTILE[0], count=12)
    simple_run("all/2", right, HOSTILE[1], count=12, record={"decoding": "generate"})
    simple_run("all/3", {HOSTILE[0]: 2}, HOSTILE[1], count=9, seed=1, record={"decoding": "score"})
    cli("command=report", "report.runs=all", "run_dir=out")

    log = compile_pdf(
        *(Path("out", name).read_text() for name in ("table.tex", "verdicts.tex")),
        latex_of(rows="size", columns=["model", "arm"], metric=["accuracy", "mae"], totals=True),
        latex_of(caption=" ".join(HOSTILE), names={"accuracy": HOSTILE[1], "arm": HOSTILE[0]}),
        latex_of(rows=[], columns=[]),
        rows_as_latex([dict(zip(HOSTILE, HOSTILE, strict=True))], HOSTILE),
        rows_as_latex([]),
    )

    assert "Missing character" not in Path("paper.log").read_text(errors="replace") + log


@needs_latex
@pytest.mark.skipif(not shutil.which("pdftotext"), reason="no pdftotext on PATH")
@pytest.mark.parametrize("intervals", [True, False])
def test_the_numbers_of_a_column_are_aligned_in_the_pdf(intervals):
    simple_run("all", {"a": 20, "b": 40, "c": 2, "d": 22})
    compile_pdf(latex_of(intervals=intervals))
    words = subprocess.check_output(["pdftotext", "-bbox", "paper.pdf", "-"], text=True)
    starts = {
        text: float(x)
        for x, text in re.findall(r'xMin="([\d.]+)"[^>]*>(\d+\.\d)(?![\d,\]])', words)
    }
    digit = starts["5.0"] - starts["50.0"]
    assert digit > 4
    assert starts["55.0"] == pytest.approx(starts["50.0"], abs=0.05)
    assert starts["100.0"] == pytest.approx(starts["50.0"] - digit, abs=0.1)
