"""The page's section on a training run: how the reward went, step by step."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any

from matplotlib.ticker import MaxNLocator

from graphllm.analysis.results import Results
from graphllm.store.training_log import read_summary, training_folder
from graphllm.training.diagnosis import ACCURACY, NO_VARIANCE, VALIDATION_REWARD

_MOST_POINTS = 60
# For each chart: its stage, its title, and the name of each of its series by the key in the log.
_CHARTS = [
    (
        "grpo",
        "GRPO",
        {"reward": "reward", ACCURACY: "accuracy", NO_VARIANCE: "groups with no variance"},
    ),
    ("warmup", "Warm-up, on validation graphs", {VALIDATION_REWARD: "reward"}),
    ("warmup", "Warm-up", {"loss": "loss"}),
]


def training_curves(results: Results) -> Iterator[tuple[str, dict[str, Any]]]:
    """A title and the template's values, for each training run whose models are in `results`."""
    folders = list(dict.fromkeys(filter(None, (training_folder(run.path) for run in results.runs))))
    for folder in folders:
        log = read_summary(folder, "training")
        charts = [
            _chart(title, steps, names)
            for stage, title, names in _CHARTS
            if (steps := log.get("stages", {}).get(stage, {}).get("log"))
            and any(names.keys() & step.keys() for step in steps)
        ]
        if charts:
            title = "Reward curve" if len(folders) == 1 else f"Reward curve of {folder.name}"
            yield title, {"reward": log["reward"], "charts": charts}


def _chart(
    title: str, steps: Sequence[Mapping[str, float]], names: Mapping[str, str]
) -> dict[str, Any]:
    """With x and y from 0 to 1. In a long run, a point is the mean of several steps."""
    series, width = {}, 1
    for key, name in names.items():
        logged = [(step["step"], step[key]) for step in steps if key in step]
        width = max(width, -(-len(logged) // _MOST_POINTS))
        groups = (logged[start : start + width] for start in range(0, len(logged), width))
        series[name] = [tuple(map(fmean, zip(*group, strict=True))) for group in groups]
    values = [y for points in series.values() for _, y in points]
    across = MaxNLocator(5, integer=True).tick_values(0, steps[-1]["step"])
    up = MaxNLocator(5, steps=[1, 2, 5]).tick_values(min(0, *values), max(1, *values))

    def scaled(value: float, ticks: Sequence[float]) -> float:
        return (value - ticks[0]) / (ticks[-1] - ticks[0])

    return {
        "title": title if width == 1 else f"{title}, in means of {width} steps",
        "across": [(scaled(tick, across), f"{tick:,.0f}") for tick in across],
        "up": [(scaled(tick, up), f"{tick:g}") for tick in up],
        "series": {
            name: [(scaled(x, across), scaled(y, up), f"step {x:,g}: {y:.3f}") for x, y in points]
            for name, points in series.items()
            if points
        },
    }
