"""Chromium with no network, for the tests of report.html."""

import shutil
from pathlib import Path

import pytest

from graphllm.report.page.build import write_page
from graphllm.report.results import load_results

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
QUIET += ["--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"]


class Tab:
    """One tab for all of a module's tests. A page must raise no error and fetch nothing."""

    def __init__(self, browser):
        permissions = ["clipboard-read", "clipboard-write"]
        self.page, self.problems = browser.new_page(offline=True, permissions=permissions), []
        self._untouched = None
        self.page.on("pageerror", lambda error: self.problems.append(error))
        self.page.on("console", lambda message: self.problems.append(message.text))
        self.page.on("request", lambda r: r.url.startswith("file:") or self.problems.append(r.url))

    def open(self, folder, fragment="", width=1280, scheme="light", read_only=False):
        """Tests that only read a page share one loading of it."""
        address = Path(folder, "report.html").absolute().as_uri() + fragment
        self.page.set_viewport_size({"width": width, "height": 800})
        self.page.emulate_media(color_scheme=scheme)
        if not read_only or address != self._untouched:
            self.page.goto("about:blank")
            self.page.goto(address)
        self._untouched = address if read_only else None
        return self.page


@pytest.fixture(scope="module")
def tab():
    programs = map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])
    if (program := next(filter(None, programs), None)) is None:
        pytest.skip("no Chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield Tab(playwright.chromium.launch(executable_path=program, args=QUIET))


@pytest.fixture
def visit(tab):
    tab.problems.clear()
    yield tab.open
    assert tab.problems == []


def with_page(folder, **report):
    """Write the page of the runs in or under `folder`."""
    results = load_results(folder, **report)
    write_page(Path(folder, "report.html"), "Title", results, warnings=results.notes)
    return folder
