"""One metric, with the rows and columns that the user picks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Any

from graphllm.analysis.merging import pool
from graphllm.analysis.rows import Row, grouped, values_of
from graphllm.analysis.sections import metrics_of
from graphllm.config.report import ReportSettings
from graphllm.errors import UserError
from graphllm.nested import flatten
from graphllm.report.tables import differ_in_kind, given_columns

MISSING = "missing"
# What a verdict is about. A table that leaves one of them out pools it.
_MAIN = ("model", "arm", "dataset", "task")
_DIGITS = {"mae": 2, "rmse": 2, "relative_error": 3, "prompt_tokens": 0, "completion_tokens": 0}
_MARKS = {"generate": "†", "mixed": "‡"}


@dataclass(frozen=True)
class Cell:
    """The mean over seeds, with their deviation; or with one seed, accuracy's interval.

    Attributes:
        instances: how many each seed has.
        given: what the arm had to go on, where that differs in kind between arms.
    """

    mean: float
    deviation: float | None
    interval: list[float] | None
    n: int
    seeds: int
    decoding: str | None
    instances: list[int]
    given: dict[str, str]


class Pivot:
    """By default models and arms go down, and data sets and tasks across.

    Attributes:
        rows: with the dimensions that are neither down nor across pooled.
    """

    def __init__(self, rows: Sequence[Row], settings: ReportSettings) -> None:
        varying = [d for d in _MAIN if len(values_of(rows, d)) > 1 or d == "arm"]
        down, across = settings.rows, settings.columns
        free = [d for d in varying if d not in (*(down or ()), *(across or ()))]
        self.down = list(down) if down is not None else [d for d in free if d in _MAIN[:2]]
        self.across = (
            list(across) if across is not None else [d for d in free if d not in self.down]
        )
        self.pooled = [
            d for d in free if d not in self.down + self.across and len(values_of(rows, d)) > 1
        ]
        self.metric = settings.metric
        self._shows_given = differ_in_kind(row.given for row in rows if row.given)
        self.rows = pool(rows, self.pooled)
        groups = grouped(self.rows, self.down + self.across)
        self.cells = {key: cell for key, part in groups.items() if (cell := self._cell(part))}
        if not self.cells:
            raise UserError(f"These runs have no {self.metric}; use report.metric=accuracy.")
        split = len(self.down)
        self._lines = _in_order([key[:split] for key in groups])
        self._columns = _in_order([key[split:] for key in groups])
        self._modes = {cell.decoding for cell in self.cells.values()} - {None}
        self._seeds = max(cell.seeds for cell in self.cells.values())

    def table(self) -> list[dict[str, str]]:
        return [
            dict(zip(self.down, map(_label, line), strict=True))
            | {self._heading(c): self._text(self.cells.get(line + c), c) for c in self._columns}
            | self._given(line)
            for line in self._lines
        ]

    def notes(self) -> Iterator[str]:
        unit = "" if self.metric in _DIGITS else " in percent"
        spread = ", with its 95% interval" if self.metric == "accuracy" else ""
        spread = f", mean ± deviation over {self._seeds} seeds" if self._seeds > 1 else spread
        yield f"{self.metric}{unit}{spread}."
        if self.pooled:
            that = ", less the arms that ask no model" * ("arm" in self.pooled)
            yield f"Pooled over every {' and '.join(self.pooled)}{that}."
        if len(self.cells) < len(self._lines) * len(self._columns):
            yield f"{MISSING}: no run has that result."
        if self._has_mixed_modes:
            yield "Decoding modes differ: † generated, ‡ both modes, unmarked scored or no model."

    def records(self) -> list[dict[str, Any]]:
        """A line for each cell, with plain numbers."""
        lines = []
        for key in (line + column for line in self._lines for column in self._columns):
            cell = self.cells.get(key)
            low, high = cell.interval if cell and cell.interval else (None, None)
            values = {"mean": None, "n": 0} if cell is None else dict(vars(cell))
            for nested in ("interval", "instances", "given"):
                values.pop(nested, None)
            values |= cell.given if cell else {}
            names = dict(zip(self.down + self.across, key, strict=True))
            lines.append({**names, "metric": self.metric, **values, "low": low, "high": high})
        return lines

    @property
    def _has_mixed_modes(self) -> bool:
        return len(self._modes) > 1 or "mixed" in self._modes

    def _cell(self, rows: list[Row]) -> Cell | None:
        seeds = grouped(rows, ["seed"]).values()
        by_seed = [flatten(metrics_of(part)) for part in seeds]
        by_seed = [metrics for metrics in by_seed if metrics.get(self.metric) is not None]
        if not by_seed:
            return None
        values, alone = [metrics[self.metric] for metrics in by_seed], len(by_seed) == 1
        modes = {row.decoding for row in rows} - {None}
        given = rows[0].given if self._shows_given and "arm" not in self.pooled else None
        return Cell(
            fmean(values),
            None if alone else stdev(values),
            by_seed[0].get(f"{self.metric}_ci") if alone else None,
            sum(metrics["n"] for metrics in by_seed),
            len(values),
            "mixed" if len(modes) > 1 else next(iter(modes), None),
            [len({row.unit for row in part if row.record.scored}) for part in seeds],
            given_columns(given) if given else {},
        )

    def _given(self, line: tuple) -> dict[str, str]:
        cells = [cell for c in self._columns if (cell := self.cells.get(line + c)) and cell.given]
        keys = cells[0].given if cells and "arm" in self.down else ()
        return {key: "; ".join(dict.fromkeys(cell.given[key] for cell in cells)) for key in keys}

    def _heading(self, column: tuple) -> str:
        parts = zip(self.across, column, strict=True)
        named = (_label(v) if d in _MAIN else f"{d} {_label(v)}" for d, v in parts)
        return ", ".join(named) or self.metric

    def _text(self, cell: Cell | None, column: tuple) -> str:
        if cell is None:
            return MISSING
        text = self._number(cell.mean)
        if cell.deviation is not None:
            text += f" ± {self._number(cell.deviation)}"
        if cell.seeds < self._seeds:
            text += f" ({cell.seeds} of {self._seeds} seeds)"
        elif cell.interval:
            text += f" ({' to '.join(map(self._number, cell.interval))})"
        beside = (other for line in self._lines if (other := self.cells.get(line + column)))
        if len({count for other in beside for count in other.instances}) > 1:
            text += f" n={'/'.join(map(str, dict.fromkeys(cell.instances)))}"
        return text + _MARKS.get(cell.decoding or "", "") * self._has_mixed_modes

    def _number(self, value: float) -> str:
        if self.metric in _DIGITS:
            return f"{value:.{_DIGITS[self.metric]}f}"
        return f"{100 * value:.1f}"


def _label(value: object) -> str:
    return "-" if value is None else str(value)


def _in_order(keys: list[tuple]) -> list[tuple]:
    """Numbers ascend, and names stay in the order in which they came."""
    distinct = list(dict.fromkeys(keys))
    places = [
        {v: i for i, v in enumerate(dict.fromkeys(part))} for part in zip(*distinct, strict=True)
    ]

    def rank(key: tuple) -> list[tuple[bool, int]]:
        pairs = zip(key, places, strict=True)
        return [(False, v) if isinstance(v, int) else (True, place[v]) for v, place in pairs]

    return sorted(distinct, key=rank)
