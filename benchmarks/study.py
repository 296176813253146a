"""Rebuild the tables and the figure of `experiment=study` from its records, with no model.

    python benchmarks/study.py [--run FOLDER] [--figure docs/study.png]

By default it reads our own run, which is in study.tar.xz beside this file.
"""

import argparse
import re
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from scipy.stats import binomtest

from graphllm import load_results
from graphllm.report import plotting

HERE = Path(__file__).parent
ARMS = {
    "no_wl": "plain text",
    "cl_owl": "text with colours",
    "placebo": "shuffled colours",
    "retrieve": "retrieval",
    "tools": "tools",
    "code": "code",
    "majority": "commonest answer",
}


def task_weights(records: pd.DataFrame) -> pd.Series:
    """Each task counts the same, though an arm that stopped early has fewer of its questions."""
    weights = 1 / records.groupby("task")["outcome"].transform("size")
    return weights / weights.sum()


def share_solved(records: pd.DataFrame) -> dict[str, object]:
    """The questions count as independent, so the interval is about these graphs alone."""
    weights = task_weights(records)
    share, worth = weights[records["outcome"] == "correct"].sum(), round(1 / (weights**2).sum())
    interval = binomtest(round(share * worth), worth).proportion_ci(method="wilson")
    return {"accuracy": share, "accuracy_ci": tuple(interval), "n": len(records)}


def tokens_for_a_right_answer(records: pd.DataFrame) -> float | None:
    weights = task_weights(records) * (records["outcome"] != "too_long")
    tokens = weights @ (records["prompt_tokens"] + records["completion_tokens"])
    right = weights[records["outcome"] == "correct"].sum()
    return tokens / right if right and tokens else None


def lists_of_neighbours(records: pd.DataFrame) -> pd.DataFrame:
    """Not planned: how often a reply in text is right but for naming the target too."""
    text = records.query("task == 'neighbors' and arm in ('no_wl', 'cl_owl', 'placebo')")
    text = text.dropna(subset="reply")
    but_for_target = [
        set(re.findall(r"\d+", row.reply)) == {*row.gold, *row.query} for row in text.itertuples()
    ]
    counts = text.assign(asked=1, right=text["outcome"] == "correct", but_for_target=but_for_target)
    return counts.groupby("arm")[["asked", "right", "but_for_target"]].sum()


def in_words(records: pd.DataFrame) -> str:
    share = share_solved(records)
    low, high = (round(100 * end) for end in share["accuracy_ci"])
    return f"{100 * share['accuracy']:.0f} ({low} to {high})"


def tables(records: pd.DataFrame) -> list[pd.DataFrame]:
    def by(column: str, cell: object) -> pd.DataFrame:
        return records.groupby(["arm", column]).apply(cell).unstack().loc[list(ARMS)]

    tokens = by("size", tokens_for_a_right_answer).round()
    by_task = records.groupby(["arm", "task"])["outcome"].agg(lambda own: (own == "correct").mean())
    by_task = (100 * by_task).round().unstack().loc[list(ARMS)]
    return [by("size", len), by("size", in_words), by_task, tokens, lists_of_neighbours(records)]


def draw(records: pd.DataFrame, path: Path) -> None:
    figure = plotting.new_figure(7.5, 3)
    axes, sizes = figure.add_subplot(), sorted(records["size"].unique())
    cells = records.groupby(["arm", "size"]).apply(share_solved)
    series = {name: [cells.get((arm, size)) for size in sizes] for arm, name in ARMS.items()}
    plotting.grouped_bars(axes, [f"{size:,} nodes" for size in sizes], series)
    axes.set_ylabel("questions solved (%)")
    plotting.add_legend(figure)
    figure.savefig(path, dpi=110)


def show(run: Path, figure: Path) -> None:
    results = load_results(run)
    for table in tables(results.records):
        print(table.to_markdown(), end="\n\n")
    columns = ["task", "arm", "against", "n", "difference", "p_adjusted", "verdict"]
    for against in ("no_wl", "placebo"):
        comparisons = load_results(run, against=against).comparisons.query("metric == 'solved'")
        print(comparisons[columns].round(3).to_markdown(index=False), end="\n\n")
    draw(results.records, figure)


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild the study's tables and figure.")
    parser.add_argument("--run", type=Path, help="a run folder of experiment=study")
    parser.add_argument("--figure", type=Path, default=HERE.parent / "docs/study.png")
    args = parser.parse_args()
    if args.run:
        return show(args.run, args.figure)
    with TemporaryDirectory() as folder, tarfile.open(HERE / "study.tar.xz") as kept:
        kept.extractall(folder, filter="data")
        return show(Path(folder), args.figure)


if __name__ == "__main__":
    main()
