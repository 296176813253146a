"""Tables for the terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

from tabulate import tabulate

MISSING = "-"
_UNUSUAL_OUTCOMES = ("unparsed", "truncated", "too_long", "error")


def table(rows: Sequence[Mapping[str, object]]) -> str:
    """Rows under their keys: the first column to the left, the rest to the right."""
    columns = list(dict.fromkeys(key for row in rows for key in row))
    return tabulate(
        [[row.get(column, MISSING) for column in columns] for row in rows],
        columns,
        disable_numparse=True,
        colalign=["left", *["right"] * (len(columns) - 1)],
    )


def results_table(arms: Mapping[str, Mapping[str, Any]]) -> str:
    """One task's metrics, an arm to a row. An outcome gets a column only if it occurred."""
    seen = [o for o in _UNUSUAL_OUTCOMES if any(arm["outcomes"][o] for arm in arms.values())]
    every = [arm["given"] for arm in arms.values() if "given" in arm]
    unlike_prompts = any(g["inputs"] != "none" or g["structure"] == "graph" for g in every)
    rows = []
    for name, metrics in arms.items():
        given = metrics.get("given", {})
        row = {
            "arm": name,
            "n": metrics["n"],
            "accuracy": _percent(metrics["accuracy"]),
            "95% interval": " to ".join(map(_percent, metrics["accuracy_ci"] or [None])),
        }
        if "macro_f1" in metrics:
            row["macro-F1"] = _percent(metrics["macro_f1"])
        elif "relative_error" in metrics:
            row["MAE"] = _number(metrics["mae"], ".2f")
            row["RMSE"] = _number(metrics["rmse"], ".2f")
            row["rel. error"] = _number(metrics["relative_error"], ".3f")
        row["prompt tokens"] = _number(metrics["prompt_tokens"], ".0f")
        row["decoding"] = metrics["decoding"] or given.get("decoding") or MISSING
        if given and unlike_prompts:
            row |= given_columns(given)
        rows.append(row | {outcome: metrics["outcomes"][outcome] for outcome in seen})
    return table(rows)


def given_columns(given: Mapping[str, Any]) -> dict[str, str]:
    """What an arm had to go on."""
    counts = {"shown": round(given["shown_labels"], 1), "trained": given["training_labels"]}
    labels = ", ".join(f"{count:,g} {how}" for how, count in counts.items() if count)
    return {"structure": given["structure"], "labels": labels or "0", "inputs": given["inputs"]}


def rewrites_table(arms: Mapping[str, Mapping[str, Any]]) -> str | None:
    """How often each arm's graph was rewritten, into what and how well, in percent."""
    rows = []
    for name, metrics in arms.items():
        if "preference" in metrics:
            shares = metrics["preference"]
            rows.append({"preference": name} | {k: _percent(v) for k, v in shares.items()})
        elif own := metrics.get("rewrites"):
            shares = {"rewritten": own["rate"]} | {f"to {k}": v for k, v in own["into"].items()}
            shares |= {key: own[key] for key in ("copied", "unreadable", "exact", "score")}
            rows.append({"rewrites": name} | {k: _percent(v) for k, v in shares.items()})
    return table(rows) if rows else None


def breakdown_table(arms: Mapping[str, Mapping[str, Any]], dimension: str) -> str | None:
    """Accuracy and n for each value of `dimension`, or None if the task has no such thing."""
    rows = [
        {f"by {dimension}": name}
        | {
            value: f"{_percent(group['accuracy'])} (n={group['n']})"
            for value, group in metrics["by"][dimension].items()
        }
        for name, metrics in arms.items()
        if dimension in metrics["by"]
    ]
    return table(rows) if rows else None


def _percent(share: float | None) -> str:
    return MISSING if share is None else f"{100 * share:.1f}"


def _number(value: float | None, style: str) -> str:
    if value is None:
        return MISSING
    return format(value, style if value < 1e7 else ".1e")
