"""The page as its recipient reads it, on the made-up study of conftest.py."""

import csv
import json
import re
from pathlib import Path

import pytest
from jinja2 import ChoiceLoader, DictLoader

from graphllm.report.page import build, gallery
from graphllm.report.page.build import write_page
from graphllm.report.page.extras import Extra
from graphllm.report.plotting import COLORS
from tests.support.browser import with_page
from tests.support.folders import instance_row, record_row, results_of, simple_run, write_run

MARKUP = "</script><img src=x onerror=document.title='ran'><!--"
OFF_SCREEN = """all => all.filter(one => {
  const box = one.getBoundingClientRect();
  return box.left < 0 || box.right > innerWidth;
}).length"""
CONTRASTS = """all => all.map(one => {
  const channels = (text) => text.match(/[\\d.]+/g).map(Number);
  const light = (text) => channels(text).slice(0, 3)
    .map((v) => (v <= 10 ? v / 3294 : ((v / 255 + 0.055) / 1.055) ** 2.4))
    .reduce((sum, v, i) => sum + v * [0.2126, 0.7152, 0.0722][i], 0.05);
  let under = one;
  while (channels(getComputedStyle(under).backgroundColor)[3] === 0) under = under.parentElement;
  const ratio = light(getComputedStyle(one).color) / light(getComputedStyle(under).backgroundColor);
  return Math.max(ratio, 1 / ratio);
})"""


def texts(locator):
    return [" ".join(text.split()) for text in locator.all_text_contents()]


def listed(page):
    """The ids of the instances that the filters keep."""
    return page.evaluate("data.instances.filter(i => matches(i, listed.filters)).map(i => i.id)")


def test_the_finding_and_then_every_task_come_first(study, visit):
    page = visit(study)
    assert page.inner_text("#finding") == (
        "CL-OWL is better than TLG-A in 2 of 13 comparisons (one for each task and model), and "
        "worse in 1; large is better than small in 1 of 2 comparisons (one for each task and arm). "
        "On 1 of 14 tasks, a method without a language model scores at least as well as every "
        "method with one. (n = 9 to 32 for each task)"
    )
    assert page.locator("main > *").first.get_attribute("id") == "overview"
    links = page.locator("#overview tbody th a")
    assert len(set(texts(links))) == 14
    assert links.last.bounding_box()["y"] < 1000
    assert "missing" not in page.inner_text("#overview")
    assert "" not in texts(page.locator("#overview td"))
    links.get_by_text("task_7").click()
    assert page.locator(":target h2").inner_text().startswith("task_7 on toy")


def test_the_overview_marks_real_gains_and_sets_controls_apart(study, visit):
    page = visit(study, read_only=True)
    table = page.locator("#overview table").first
    assert texts(table.locator(".group")) == [
        *("With a language model", "Control prompts", "Without a language model")
    ]
    assert texts(table.locator(".arm.apart")) == ["Placebo", "Majority"]
    rows = [texts(table.locator("tbody tr").nth(row).locator("td")) for row in (0, 1, 3, 4)]
    assert rows == [
        ["50.0", "100.0▲", "46.9", "25.0"],
        ["96.9△", "100.0", "93.8△", "25.0▼"],
        ["50.0", "6.2▼", "46.9", "25.0"],
        ["50.0", "50.0", "46.9", "100.0▲"],
    ]


def test_each_arm_is_defined(study, visit):
    page = visit(study, read_only=True)
    lines = dict(zip(*(texts(page.locator(f"#arms {tag}")) for tag in ("code", "dd")), strict=True))
    assert list(lines) == ["tlg_a", "cl_owl", "edge_list", "ascii_tree", "placebo", "majority"]
    assert lines["ascii_tree"] == "A tree, drawn with box characters."
    assert lines["majority"].startswith("Always gives the answer that is most common")


def test_figures_that_do_not_agree_have_their_reason_beside_them(study, visit):
    page = visit(study, read_only=True)
    uneven = page.locator(".task", has=page.locator("h2", has_text="uneven"))
    assert texts(uneven.locator(".counts"))[0].startswith(
        "9 instances on 3 independent graphs. An arm can have more replies than that"
    )
    assert texts(uneven.locator(".results tbody tr").nth(1).locator("td"))[1:3] == ["12", "25.0"]
    row = uneven.locator(".verdicts").first.locator("tbody", has_text="ASCII tree")
    assert texts(row.locator("[data-title=difference]")) == ["+33.3"]
    assert texts(row.locator(".gap")) == [
        "Here each of the 9 instances that both answered counts once, which gives 33.3 against "
        "0.0. The arms' own figures, 25.0 and 0.0, count every reply."
    ]
    failed = page.locator("#section-4")
    assert "Requests that failed" in failed.locator(".counts").inner_text()
    assert "left out: 1 failed" in failed.inner_text().lower()
    assert "31 instances that both answered" in failed.locator(".gap").first.inner_text()
    assert page.locator("#section-0 .gap").count() == 0


def test_an_arm_has_one_colour_throughout(study, visit):
    page = visit(study, read_only=True)
    pairs = page.locator(".task .name").evaluate_all(
        "all => all.map(one => [one.textContent, getComputedStyle(one.firstChild).color])"
    )
    distinct = set(map(tuple, pairs))
    assert len(distinct) == len(dict(distinct)) == len({colour for _, colour in distinct}) == 9
    read = "i => getComputedStyle(document.body).getPropertyValue(`--series-${i}`).toUpperCase()"
    assert tuple(page.evaluate(read, index) for index in range(len(COLORS))) == COLORS


@pytest.mark.parametrize(("scheme", "paper"), [("light", "255, 255, 255"), ("dark", "20, 24, 29")])
def test_text_can_be_read_in_light_and_dark(study, visit, scheme, paper):
    page = visit(study, scheme=scheme, read_only=True)
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == f"rgb({paper})"
    kinds = "#finding, a, button, select, .faint, .verdict, .chip, #overview td, .marks span"
    assert min(page.locator(kinds).evaluate_all(CONTRASTS)) >= 4.5


def test_the_overview_keeps_its_names_when_it_is_scrolled(study, visit):
    page = visit(study, width=390)
    box, name = page.locator("#overview .scroll").first, page.locator("#overview tbody th").first
    before = name.bounding_box()
    assert box.evaluate("box => { box.scrollLeft = 500; return box.scrollLeft; }") > 0
    assert name.bounding_box() == before

    page = visit(study)
    page.locator("#overview tbody tr").nth(6).evaluate("row => row.scrollIntoView()")
    assert abs(page.locator("#overview thead").first.bounding_box()["y"]) < 1


@pytest.mark.parametrize("width", [390, 640, 1280])
def test_no_verdict_is_off_the_screen(study, visit, width):
    page = visit(study, "#instance=task_5-31", width, read_only=True)
    assert page.evaluate("document.documentElement.scrollWidth") == width
    shown = page.locator(".verdict:visible, .verdicts td:visible, .chip, .filters label, .drawing")
    assert shown.count() > 300
    assert shown.evaluate_all(OFF_SCREEN) == 0


def test_right_and_wrong_differ_by_more_than_colour(study, visit):
    page = visit(study, "#task=task_0+on+toy")
    assert {text[0] for text in texts(page.locator(".chip.correct"))} == {"✓"}
    assert {text[0] for text in texts(page.locator(".chip.wrong"))} == {"✗"}
    assert set(texts(page.locator(".verdict.better"))) == {"better"}
    assert set(texts(page.locator(".verdict.worse"))) == {"worse"}


def test_tables_are_copied_as_latex_and_csv(study, visit):
    page = visit(study)

    def copied(where, format):
        button = page.locator(f"{where} button[data-text]").nth(["LaTeX", "CSV"].index(format))
        button.click()
        button.get_by_text("Copied").wait_for()
        return page.evaluate("navigator.clipboard.readText()")

    row = r"task\_0 & small & 50.0 & \textbf{100.0}\rlap{$^{\uparrow}$} & 46.9 & 25.0 \\"
    assert row in copied("#overview", "LaTeX")
    assert "task_2,small,CL-OWL,accuracy,6.2,worse than TLG-A" in copied("#overview", "CSV")
    assert "small / CL-OWL & TLG-A & $-$43.8 &" in copied("#section-2", "LaTeX")
    row = next(csv.DictReader(copied("#section-2", "CSV").splitlines()))
    assert (float(row["difference"]), row["verdict"]) == (-43.8, "worse")
    assert float(row["low"]) < -43.8 < float(row["high"])
    page.click("#table summary")
    assert r"\textbf{" in copied("#table", "LaTeX")


def test_back_finds_the_matrix_and_the_filters_as_they_were(study, visit):
    page = visit(study)
    page.click("#section-2 .figures > summary")
    cells = page.locator("#section-2 .confusion .scroll:not([hidden]) .hit")
    assert sum(map(int, texts(cells))) == 16
    page.select_option("#section-2 .confusion select", "small / cl_owl")
    page.select_option("#section", "task_2 on toy")
    page.select_option("#series", "small / cl_owl")
    page.select_option("#outcome", "correct")

    def state():
        chosen = [page.input_value(one) for one in ("#section-2 .confusion select", "#outcome")]
        return [*chosen, sum(map(int, texts(cells))), page.locator(".instance").count()]

    chosen = state()
    assert chosen[:3] == ["small / cl_owl", "correct", 2]
    assert 0 < chosen[3] <= 2  # of the two that it gets right, as the list is a sample
    page.goto("about:blank")
    page.go_back()
    assert state() == chosen
    page.click("nav a[href='#arms']")
    page.wait_for_url("**#arms")
    assert state() == chosen
    page.go_back()
    assert state() == chosen


def test_one_arm_right_and_another_wrong_has_a_filter_and_a_link(study, visit):
    page = visit(study)
    row = page.locator("#section-1 .verdicts").first.locator("tbody", has_text="CL-OWL")
    row.get_by_text("won").click()
    page.wait_for_selector("#clear")
    assert sorted(listed(page)) == [f"task_1-{number}" for number in range(16, 30)]
    assert page.inner_text("#count") == "14 of 400"
    assert abs(page.locator("#instances").bounding_box()["y"]) < 1

    page.select_option("#section", "")
    page.select_option("#right", "small / tlg_a")
    page.select_option("#wrong", "small / cl_owl")
    page = visit(study, page.get_attribute("#share", "href"))
    assert page.input_value("#wrong") == "small / cl_owl"
    assert set(listed(page)) == {f"task_2-{number}" for number in range(2, 16)}


def test_rare_failures_are_in_the_sample_and_have_a_filter_and_a_link(study, visit):
    page = visit(study)
    assert "a sample of 400 from 425" in page.inner_text("#instances > p")
    page.select_option("#reason", label="uses an edge that does not exist")
    assert listed(page) == ["task_5-31"]
    page.select_option("#reason", label="request failed")
    page.click(".instance > summary")
    page = visit(study, page.get_attribute(".instance .link", "href"))
    assert listed(page) == ["task_4-31"]
    page.locator(".reply", has_text="failed").locator("summary").click()
    assert page.locator(".reply pre:visible").last.inner_text() == "503 from URL"


def test_search_paging_and_seeds(study, visit):
    page = visit(study)
    page.click("#more")
    assert page.locator(".instance").count() == 80
    page.select_option("#section", "task_1 on toy")
    page.check("#disagree")
    assert len(listed(page)) == 15
    page.fill("#search", "TASK_1-29")
    assert texts(page.locator(".chip"))[:2] == ["✗✗ small / TLG-A", "✓✓ small / CL-OWL"]
    page.click(".instance > summary")
    page.wait_for_selector(".reply")
    assert "small / TLG-A (seed 1)" in page.inner_text(".body")


def test_a_runs_page_has_its_command_and_nothing_private(cli, api, visit, tmp_path):
    graph = tmp_path / "private_folder" / "roads.csv"
    graph.parent.mkdir()
    graph.write_text("".join(f"{node},{node + 1}\n" for node in range(12)))
    folder = tmp_path / "private_folder" / "run"
    cli(
        *("experiment=graph_reasoning", "task=shortest_path", "data=file", f"data.path={graph}"),
        *(
            "data.sizes=[6,8]",
            "data.per_size=2",
            "encoder=tlg_a",
            "+arms.near={encoder:l_owl,hops:2}",
        ),
        *(*api.overrides, "+llm.extra_body={api_key:hunter22}", f"run_dir={folder}"),
    )
    page = visit(folder)

    assert page.inner_text("#finding").startswith("Against TLG-A in accuracy, ")
    assert "Count the edges on a shortest path" in page.inner_text(".question")
    assert texts(page.locator("#arms dd"))[1].endswith("refinement. Here with hops=2.")
    command = page.inner_text("#runs pre")
    assert command.startswith("python -m graphllm experiment=graph_reasoning task=shortest_path")
    for part in ("data.path=path/to/roads.csv", "llm.base_url=URL", "api_key:KEY", "hops:2"):
        assert part in command
    assert not re.search(r"private.{1,2}folder|hunter22|127\.0\.0\.1", page.content())
    assert page.locator(".results svg circle").count() == 3
    assert page.locator(".charts figure").count() >= 2


def test_a_model_that_always_gives_one_answer_is_pointed_out():
    instances = [instance_row(number) for number in range(12)]
    records = [record_row(one, "a", True) for one in instances]
    records += [record_row(one, "b", one["gold"] == "red", prediction="red") for one in instances]
    html = (with_page(write_run("run", instances, records)) / "report.html").read_text()
    assert re.findall(r"With (.*), the model answers “(.*)” to", html) == [("b", "red")]


def test_replies_and_names_stay_text(visit):
    instance = instance_row(0, node_names=[MARKUP] * 10, gold=MARKUP, options=[MARKUP], task=MARKUP)
    plain = {key: value for key, value in instance.items() if key != "options"}
    records = [record_row(plain, arm, True, reply=MARKUP) for arm in ("a", MARKUP)]
    page = visit(with_page(write_run("run", [instance], records)))
    page.get_by_text("See the instances").click()
    page.wait_for_selector("#clear")
    page.click(".instance > summary")
    page.click(".reply > summary")
    assert page.locator(".reply pre:visible").last.inner_text() == MARKUP
    assert (page.locator("img").count(), page.title()) == (0, "Title")


def test_an_extra_section_gets_its_values_and_the_pages_macros(monkeypatch):
    environment = build._template().environment
    own = DictLoader({"own.html": "{{ plain_table(own.rows) }}"})
    monkeypatch.setattr(environment, "loader", ChoiceLoader([own, environment.loader]))
    extra = Extra("Search", "own.html", {"rows": [{"best": "<json>", "n": 3, "verdict": "better"}]})
    monkeypatch.setattr(build, "extras_of", lambda results: [extra])
    instance = instance_row(0)
    write_page(
        Path("report.html"), "Title", results_of([instance], [record_row(instance, "a", True)])
    )
    section = (
        Path("report.html").read_text().split('<section id="extra-0">')[1].split("<section")[0]
    )
    assert re.findall("<td.*?>(.*?)</td>", section) == ["&lt;json&gt;", "better", "3"]
    assert "Copy LaTeX" in section


@pytest.mark.parametrize(("module", "limit"), [(gallery, "MOST_BYTES"), (build, "MOST_PAGE_BYTES")])
def test_a_large_run_shows_a_sample_within_the_budget(monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 700_000)
    run = simple_run("run", {"a": 100, "b": 150}, count=200, record={"reply": "<" * 2000})
    html = (with_page(run) / "report.html").read_text()
    shown = json.loads(re.search(r'application/json">(.*?)</script>', html)[1])["instances"]
    assert len(html) < 800_000
    assert f"a sample of {len(shown)} from 200" in html
    disagreements = [item["disagreement"] > 0 for item in shown]
    assert disagreements == sorted(disagreements, reverse=True)
    assert 0.7 < sum(disagreements) / len(shown) < 0.9
