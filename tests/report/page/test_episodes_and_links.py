"""Transcripts, cost and size, and getting about the page."""

import shlex
from pathlib import Path

import networkx as nx
import pytest

from graphllm import evaluate
from tests.report.page.test_drawings import page_of, row_of
from tests.support.browser import with_page
from tests.support.builders import metrics
from tests.support.folders import instance_row, record_row, write_run
from tests.support.programs import fenced, walker

MARKUP = "<img src=x onerror=alert(1)></script>"
COVERED = """() => data.instances.filter((item) => {
  const body = document.body.appendChild(bodyOf(item, {}));
  const boxes = (selector) => [...body.querySelectorAll(selector)].map((one) => one.getBBox());
  const meet = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width
    && a.y + 1 < b.y + b.height && b.y + 1 < a.y + a.height;
  const [weights, captions] = [boxes(".weight"), boxes(".caption, .role, .badge")];
  body.remove();
  return !weights.length ||
    weights.some((one) => captions.some((caption) => meet(one, caption)));
}).length"""
SMALLEST_TEXT = """() => Math.min(...[...document.querySelectorAll("body *")]
  .filter((one) => one.checkVisibility() && one.tagName !== "title")
  .filter((one) => [...one.childNodes].some((node) => node.nodeType === 3 && node.data.trim()))
  .map((one) => parseFloat(getComputedStyle(one).fontSize) * (one.getScreenCTM?.().a ?? 1)))"""


def model(chat):
    text = chat[1]["content"]
    if "Python" in text:
        return fenced(
            f"print({MARKUP!r})\nanswer = {'H' if len(chat) == 2 else 'G[query[0]].keys()'}"
        )
    return walker(chat) if "<tool_call>" in text else "«ANSWER» none"


@pytest.fixture(scope="module")
def scaling(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scaling")
    settings = {"data.sizes": [10, 2000], "data.per_size": 8, "llm.context_window": 4000}
    settings |= {"cache": False, "wandb.mode": "disabled", "baseline": ["majority"]}
    settings["data.nodes_per_size"] = 4000
    evaluate(
        "scaling",
        task="neighbors",
        solver=["tools", "code"],
        llm=model,
        run_dir=folder,
        settings=settings,
    )
    return folder


def opened(page, arm, size=10):
    instance = page.locator(".instance", has_text=f"· {size} nodes").first
    instance.locator("summary").first.click()
    reply = instance.locator(".reply", has=page.locator("summary b", has_text=arm))
    reply.locator("summary").click()
    return instance, reply


def test_a_programs_turns_and_its_output_as_text(scaling, visit):
    _, reply = opened(page := visit(scaling), "code")
    assert reply.locator("div.faint").all_inner_texts() == [
        *("Prompt", "Turn 1: reply", "Turn 1: program", "Sent to the model"),
        *("Turn 2: reply", "Turn 2: program", "The program printed"),
    ]
    assert reply.locator("pre").last.inner_text().strip() == MARKUP
    assert page.locator("img").count() == 0


def test_tool_calls_are_marked_on_a_part_of_a_large_graph(scaling, visit):
    instance, reply = opened(visit(scaling), "tools", 2000)
    assert "Turn 1: tool calls" in reply.inner_text()
    assert (
        instance.locator(".node.asked circle.called").count()
        == instance.locator(".called").count()
        == 1
    )
    assert "too large to draw" in instance.locator(".part").inner_text()


def test_cost_and_size_are_in_view(scaling, visit):
    page = visit(scaling)
    assert page.title() == "scaling"
    assert page.locator("#finding").inner_text().endswith("(n = 16)")
    counts = page.locator(".counts").first.inner_text()
    assert counts.startswith("16 instances on 10 graphs, in 16 independent clusters.")
    assert "no arm solves as many for less than" in page.locator(".trade-offs").inner_text()
    assert [one.inner_text() for one in page.locator(".charts figcaption:visible").all()[:2]] == [
        "Share solved against the number of nodes",
        "Tokens an instance against the number of nodes",
    ]
    terms = page.locator("#terms dt").all_inner_texts()
    assert {"turns", "tool calls", "distinct programs", "tokens an instance", "look"} <= set(terms)


def test_tables_fit_a_laptop_and_text_is_legible_on_a_phone(scaling, visit):
    cut = "[...document.querySelectorAll('.scroll')].some((e) => e.scrollWidth > e.clientWidth)"
    assert visit(scaling).evaluate(cut) is False
    opened(page := visit(scaling, width=375), "tools")
    assert page.evaluate(SMALLEST_TEXT) >= 10


def test_a_drawing_opens_on_a_models_answer_and_baselines_make_no_disagreement(visit):
    rows = [row_of(0, nx.path_graph(3), gold=[0, 1, 2])]
    del rows[0]["options"]
    records = [record_row(rows[0], "majority", False, None, prompt=[], reply=None, prediction=[2])]
    records += [record_row(rows[0], arm, True) for arm in "ab"]
    page = visit(with_page(write_run(Path("run"), rows, records)), "#instance=i0")
    assert page.locator("select.shown option:checked").inner_text() == "a"
    page.check("#disagree")
    assert page.locator("#count").inner_text() == "0 of 1"


def test_no_caption_covers_a_weight(visit):
    graphs = [
        nx.connected_watts_strogatz_graph(8 + seed % 5, 3, 0.5, seed=seed) for seed in range(30)
    ]
    rows = [
        row_of(
            number,
            graph,
            query=[0, 1],
            task="route",
            gold=nx.shortest_path(graph, 0, 5),
            weights=[12] * graph.size(),
        )
        | {"node_names": [f"Station {node}" for node in graph]}
        for number, graph in enumerate(graphs)
    ]
    for row in rows:
        del row["options"]
    assert visit(page_of(Path("run"), rows)).evaluate(COVERED) == 0


def test_a_link_takes_the_focus_and_back_finds_the_place(study, visit):
    page = visit(study)
    page.check("#disagree")
    page.click("#more")
    instance = page.locator(".instance").nth(45)
    instance.locator("summary").click()
    (link := instance.locator("a.link")).scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    link.click()
    page.wait_for_function("() => document.activeElement.matches('.instance > summary')")
    page.go_back()
    page.wait_for_function(f"() => scrollY === {place} && document.activeElement.matches('a.link')")
    assert page.is_checked("#disagree")
    page.click("nav a[href='#terms']")
    assert page.is_checked("#disagree")


def test_a_stale_link_says_so(study, visit):
    assert visit(study).locator("#stale").is_hidden()
    text = visit(study, "#task=gone&instance=ff").locator("#stale").inner_text()
    assert "the task “gone” and the instance ff" in text


def test_the_best_is_bold_and_a_baseline_stands_once(study, visit):
    page = visit(study)
    row = page.locator("#overview tbody tr").first
    figures = [float(text) for text in row.locator(".figure").all_inner_texts()]
    assert row.locator(".best").all_inner_texts() == [f"{max(figures):.1f}"]
    names = page.locator("#section-0 .results .name").all_inner_texts()
    assert len(names) == 7
    assert sum("ajority" in name for name in names) == 1


def test_the_paper_table_is_the_one_that_is_copied(study, visit):
    page = visit(study)
    latex = page.locator("#table button").first.get_attribute("data-text")
    bold = [text.split()[0].rstrip("+-") for text in page.locator(".paper b").all_text_contents()]
    assert bold == [part.partition("}")[0] for part in latex.split("\\textbf{")[1:]] != []
    assert all(
        name in latex for name in page.locator(".paper tr + tr td:nth-child(2)").all_text_contents()
    )


def test_a_pattern_in_every_row_and_the_command_of_a_merged_report(cli, visit):
    for task in "abcde":
        rows = [instance_row(number, prefix=task, task=task) for number in range(8)]
        records = [
            record_row(row, arm, n < right)
            for n, row in enumerate(rows)
            for arm, right in (("x", 3), ("y", 4))
        ]
        write_run(Path("runs", task), rows, records)
    cli("command=report", "report.runs=runs", "report.margin=5", "run_dir=first")
    page = visit("first")
    assert (
        "y is ahead of x in all 5 rows. (n = 8 for each task)"
        in page.locator("#finding").inner_text()
    )
    command = page.locator("#report-command pre").inner_text().replace("path/to", "runs")
    cli(*shlex.split(command)[3:], "run_dir=second")
    assert metrics("second")["tasks"] == metrics("first")["tasks"]
