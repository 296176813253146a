import re
import shlex
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"```(\w+)\n(.*?)```", re.DOTALL)


def blocks(language):
    text = (ROOT / "docs/tutorial.md").read_text("utf-8").partition("## From Python")[0]
    return [code for kind, code in BLOCK.findall(text) if kind == language]


def test_the_tutorial_leads_from_graph_files_to_a_table(cli, capsys, monkeypatch):
    def reads_cores(messages):
        """Right about nodes outside the 2-core where the prompt says so, and otherwise "Yes"."""
        prompt = messages[-1]["content"]
        target = prompt.split()[-1]
        return "«ANSWER» " + ("No" if f"Core({target}):1" in prompt else "Yes")

    names = {"__name__": "tutorial", "reads_cores": reads_cores}
    for code in blocks("python"):
        exec(code.replace('llm="smollm2_135m"', "llm=reads_cores"), names)
    assert capsys.readouterr().out.startswith("".join(blocks("text")))
    verdicts = names["results"].comparisons.set_index(["task", "arm", "metric"])["verdict"]
    assert verdicts["cycle", "cores", "accuracy"] == "better"

    monkeypatch.setattr("graphllm.report.report_files.write_plots", lambda *_: None)
    (command,) = blocks("bash")
    cli(*shlex.split(command.replace("\\\n", ""))[3:])

    table = Path("paper/table.tex").read_text()
    assert table.index("Adjacency list") < table.index("With core numbers")
    assert "textbf" in table[table.index("With core numbers") :].splitlines()[0]
    assert Path("paper/report.html").is_file()
    if shutil.which("pdflatex"):
        Path("main.tex").write_text(*blocks("latex"))
        subprocess.run(["pdflatex", "-halt-on-error", "main"], check=True, capture_output=True)
