"""Results as `evaluate` and `load_results` return them: with notes, and fit to be printed."""

import os
from html import escape
from typing import Any, Self

import pandas as pd

from graphllm.analysis import results as analysis
from graphllm.analysis.measures import MEASURES
from graphllm.core.errors import UserError
from graphllm.report.sentences.caveats import verdict_text
from graphllm.report.sentences.notes import notes_of, shard_notes
from graphllm.report.tables import p_text
from graphllm.store.find_runs import find_runs
from graphllm.store.stored import read_runs


class Results(analysis.Results):
    """Records, metrics, verdicts and notes of one run or of several."""

    @classmethod
    def of(cls, analyzed: analysis.Results) -> Self:
        """The same results, with nothing computed again."""
        results = cls.__new__(cls)
        vars(results).update(vars(analyzed))
        return results

    @property
    def notes(self) -> list[str]:
        """What is missing from these results, and what could mislead in them."""
        return notes_of(self)

    def __repr__(self) -> str:
        shares = self._shares().to_string(max_rows=20, max_cols=8, float_format="{:.3f}".format)
        return "\n".join([self._title(), shares, *self.notes])

    def _repr_html_(self) -> str:
        """The shares of right answers, the verdicts on them and the notes, all escaped."""
        blocks = [
            f"<p><b>{escape(self._title())}</b></p>",
            f"<p>{MEASURES[self.share].title.capitalize()} in percent</p>",
            (100 * self._shares()).to_html(na_rep="-", float_format="{:.1f}".format),
            *self._verdicts_html(),
            *(f"<p>{escape(note)}</p>" for note in self.notes),
        ]
        # The classes keep Jupyter from reading text between dollar signs as a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(blocks)}</div>'

    def _verdicts_html(self) -> list[str]:
        every = (one for section in self.sections for one in section.comparisons)
        shown = self.comparisons.assign(verdict=[verdict_text(one) for one in every])
        shown = shown[shown["metric"] == self.share]
        if shown.empty:
            return []
        names = [name for name in ("task", "dataset", "model") if shown[name].nunique() > 1]
        points = ["difference", "low", "high"]
        shown = shown[[*names, "arm", "against", "n", *points, "p_adjusted", "verdict"]]
        formats = dict.fromkeys(points, MEASURES[self.share].signed) | {"p_adjusted": p_text}
        return [
            "<p>Differences in points, with their 95% intervals</p>",
            shown.to_html(index=False, na_rep="-", formatters=formats),
        ]

    def _shares(self) -> pd.DataFrame:
        if self.share == "solved":
            return self.table(metric=["solved", "accuracy"])
        if self.frame["scored"].any():
            return self.table(metric="accuracy")
        return pd.DataFrame({"accuracy": float("nan")}, index=self.frame["arm"].unique())

    def _title(self) -> str:
        return f"Results of {self.folder or f'{len(self.runs)} runs'}: {len(self.frame):,} records"


def load_results(*folders: str | os.PathLike[str], **report: Any) -> Results:
    """Read runs, and grade their replies again. It needs no model, and prints and writes nothing.

    Each of `folders` is a run's folder, a folder above several, a sweep's folder or a pattern.
    `report` takes the keys of the config's `report` section, such as `against` and `metric`.
    Whatever was left out or is unfinished is in the results' `notes`.
    """
    wrong = [type(one).__name__ for one in folders if not isinstance(one, str | os.PathLike)]
    if wrong or not folders:
        raise UserError(
            f"load_results got {f'a {wrong[0]}' if wrong else 'no folder'}; give each folder as "
            "an argument, as in load_results('runs/a', 'runs/b')."
        )
    found: list[str] = []
    paths = find_runs([os.fspath(folder) for folder in folders], warn=found.append)
    runs = read_runs(paths, leave_out=found.append, warn=found.append)
    found += shard_notes(runs)
    if len(runs) == 1:
        return Results.of_run(runs[0], found, **report)
    return Results(runs, reading_notes=found, **report)
