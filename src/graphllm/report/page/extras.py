"""Sections that only some runs have, such as a search's result. Each has a template of its own."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from graphllm.analysis.results import Results
from graphllm.report.page.search import searches, wordings
from graphllm.report.page.training_curves import training_curves


@dataclass(frozen=True)
class Extra:
    """A section after the overview. `template`, a file of this folder, gets `values` as `own`."""

    title: str
    template: str
    values: Mapping[str, Any]


def extras_of(results: Results) -> list[Extra]:
    # Each gives a section for every run that it has something to say about.
    makers = {
        "search.html": searches,
        "wordings.html": wordings,
        "training_curves.html": training_curves,
    }
    return [
        Extra(title, template, values)
        for template, make in makers.items()
        for title, values in make(results)
    ]
