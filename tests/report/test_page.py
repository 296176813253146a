import json
import re
import shutil
from pathlib import Path

import pytest

from graphllm.analysis.results import Results, load_results
from graphllm.data.graphs import batch_of
from graphllm.report.page import gallery
from graphllm.report.page.build import write_page
from graphllm.runs.stored import read_run
from graphllm.wl.labels import ordered_wl
from tests.support.folders import instance_row, record_row, simple_run, write_run

MARKUP = "</script><img src=x onerror=document.title='ran'><!--"
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
QUIET += ["--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"]


@pytest.fixture(scope="module")
def browser():
    program = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if program is None:
        pytest.skip("no Chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens a page, which must then raise no error and fetch nothing."""
    page, problems = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda r: r.url.endswith("report.html") or problems.append(r.url))

    def open_page(folder):
        page.goto(Path(folder, "report.html").absolute().as_uri())
        return page

    yield open_page
    page.close()
    assert problems == []


def write(folder):
    write_page(folder / "report.html", "Title", load_results(folder))
    return folder


def test_a_runs_own_page_shows_every_part(cli, api, visit):
    settings = ["experiment=graph_reasoning", "task=shortest_path", "data.per_size=2"]
    cli(*settings, "encoder=[tlg_a,cl_owl]", *api.overrides, "run_dir=run")
    page = visit("run")

    assert page.locator(".verdicts .verdict").count() == 2
    assert page.locator(".results svg circle").count() == 3
    captions = [f"Accuracy against {x}" for x in ("size", "distance", "prompt tokens")]
    assert page.locator(".charts figcaption").all_inner_texts() == captions
    first = page.locator(".instance").first
    first.click()
    first.locator(".reply", has_text="cl_owl").locator("summary").click()
    prompt = first.locator("pre:visible").first.inner_text()
    labels = re.findall(r"WL\((\d+)\):(\d+)", prompt.partition("«WL_LABELS»\n")[2])
    assert first.locator("circle title").all_text_contents() == [
        f"{v}: WL label {k}" for v, k in labels
    ]
    fills = first.locator("circle").evaluate_all("all => all.map(c => c.getAttribute('fill'))")
    assert len(set(fills)) == len({label for _, label in labels}) > 1


def test_filters_paging_and_the_confusion_matrix(visit):
    page = visit(write(simple_run("run", {"a": 10, "b": 30}, count=60)))

    def count():
        return page.locator("#count").inner_text()

    assert page.locator(".verdict").first.inner_text() == "better"
    assert page.locator(".instance:nth-child(-n+20) .chip.correct").all_inner_texts() == ["b"] * 20
    page.click("#more")
    assert (page.locator(".instance").count(), page.is_visible("#more")) == (60, False)
    page.check("#disagree")
    assert count() == "20 of 60"
    page.uncheck("#disagree")
    page.select_option("#series", "a")
    page.select_option("#outcome", "correct")
    assert count() == "10 of 60"
    page.fill("#search", "I7")
    assert count() == "1 of 60"

    cells = page.locator(".confusion .scroll:visible td")
    assert cells.all_inner_texts() == ["3", "", "17", "17", "3", "", "", "16", "4"]
    page.select_option(".confusion select", "b")
    assert cells.all_inner_texts() == ["10", "", "10", "10", "10", "", "", "10", "10"]


def test_replies_and_names_stay_text(visit):
    instance = instance_row(0, node_names=[MARKUP] * 10, gold=MARKUP, options=[MARKUP])
    plain = {key: value for key, value in instance.items() if key != "options"}
    records = [record_row(plain, arm, True, reply=MARKUP) for arm in ("a", MARKUP)]
    page = visit(write(write_run("run", [instance], records)))
    page.click(".instance")
    page.click(".reply")
    assert page.locator("pre:visible").last.inner_text() == MARKUP
    assert (page.locator("img").count(), page.title()) == (0, "Title")


def test_each_graph_that_is_drawn_has_its_own_labels(monkeypatch):
    monkeypatch.setattr(gallery, "_MOST_NODES", 20)
    run = read_run(simple_run("run", {"a": 3, "b": 5}, count=9))
    shown, _ = gallery.gallery(Results([run]).sections)
    assert {item["nodes"] for item in shown if item["graph"] is None} == {30}
    for item in (item for item in shown if item["nodes"] < 30):
        alone = ordered_wl(*batch_of([run.instances[item["id"]].graph]))
        assert item["graph"]["labels"] == alone.tolist()


def test_a_large_run_shows_a_sample_within_the_budget(monkeypatch):
    monkeypatch.setattr(gallery, "MOST_BYTES", 700_000)
    folder = write(simple_run("run", {"a": 100, "b": 150}, count=200, record={"reply": "<" * 2000}))
    html = (folder / "report.html").read_text()
    shown = json.loads(re.search(r'application/json">(.*?)</script>', html)[1])
    assert len(html) < 800_000
    assert f"a sample of {len(shown)} from 200" in html
    disagreements = [item["disagreement"] > 0 for item in shown]
    assert disagreements == sorted(disagreements, reverse=True)
    assert 0.75 < sum(disagreements) / len(shown) < 0.9
