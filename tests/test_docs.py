import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(r"```python\n((?:(?!```).)*)```\n```text\n(.*?)```", re.DOTALL)


@pytest.mark.parametrize(
    ("code", "printed"),
    [
        example
        for page in PAGES
        if page.name != "tutorial.md"  # its blocks build on each other; see test_tutorial.py
        for example in EXAMPLE.findall(page.read_text("utf-8"))
    ],
    ids=lambda _: "",
)
def test_python_examples_print_what_the_docs_show(code, printed, capsys):
    exec(code, {})
    assert capsys.readouterr().out == printed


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
