"""The manual's examples run, page by page. One in a `sh` block needs a GPU, a key or a download."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from graphllm.llm.checkpoint import Checkpoint

ROOT = Path(__file__).parents[1]
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [*MANUAL, ROOT / "CHANGELOG.md", ROOT / "benchmarks/README.md"]
BLOCK = re.compile(r"```(bash|sh|python)\n(.*?)```(?:\n```text\n(.*?)```)?", re.DOTALL)
OUT_OF_REACH = re.compile(r"gpt_|qwen3|Qwen3|\bmake\b|pip install")
BRIEFLY = ["limit=2", "llm.max_new_tokens=4"]
BRIEF_TRAINING = [
    "limit=8",
    "train.warmup.steps=1",
    "train.grpo.steps=1",
    "train.grpo.batch_size=8",
]


def commands_in(code):
    for line in code.replace("\\\n", "").splitlines():
        if "python -m graphllm" in line:
            yield shlex.split(line.partition("python -m graphllm")[2], comments=True)


@pytest.fixture
def with_tiny_model(monkeypatch, tiny_model):
    start = Checkpoint.__init__

    def tiny(self, model, *more, **named):
        start(
            self, str(tiny_model) if model.startswith("HuggingFaceTB/") else model, *more, **named
        )

    monkeypatch.setattr(Checkpoint, "__init__", tiny)
    monkeypatch.syspath_prepend(shutil.copytree(ROOT / "examples", Path("examples").absolute()))


@pytest.mark.usefixtures("with_tiny_model")
@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_examples_run_and_print_what_the_page_shows(page, cli, capsys):
    text = page.read_text("utf-8")
    if page.name == "tutorial.md":  # test_tutorial.py runs what comes before
        text = text.partition("## From Python")[2]
    blocks = BLOCK.findall(text)
    assert blocks
    for language, code, printed in blocks:
        if language == "python":
            exec(code, {"__name__": "example"})
            assert capsys.readouterr().out == printed
        elif language == "sh":
            assert OUT_OF_REACH.search(code)
            for command in (one for one in commands_in(code) if "$RUN" not in one):
                if "-m" not in command:
                    cli(*command, "--cfg", "job")
        else:
            commands = list(commands_in(code))
            assert commands
            for command in commands:
                cli(*command, *(BRIEF_TRAINING if "experiment=grpo" in command else BRIEFLY))


def test_the_manual_is_short_and_names_no_commit():
    text = " ".join(page.read_text("utf-8") for page in MANUAL[1:])
    assert len(MANUAL[1:]) <= 13
    assert len(text.split()) <= 22_000
    assert not re.search(r"\b(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{7}\b", text)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = []
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_command_picks_a_dtype_for_the_readers_machine(page):
    assert "llm.dtype=" not in page.read_text("utf-8")
