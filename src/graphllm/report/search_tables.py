"""A search's findings, and the gains under each wording, as rows of text."""

from collections.abc import Mapping
from typing import Any

from graphllm.analysis.measures import MEASURES
from graphllm.report.sentences.caveats import verdict_text
from graphllm.report.tables import MISSING, TableRows, percent, verdict_row

# The content of search.json.
Search = Mapping[str, Any]


def describe_winner(search: Search) -> str:
    return " ".join(f"{factor}={level}" for factor, level in search["best_levels"].items())


def describe_effort(search: Search) -> list[str]:
    """What was searched, and what was dropped beforehand."""
    done = (
        f"Searched {search['candidates']:,} candidates with {search['requests']:,} requests, on "
        f"{search['instances']:,} validation instances."
    )
    dropped = (f"Dropped {count:,}: {why}." for why, count in search["dropped"].items())
    lines = [done if search["rounds"] else "One candidate was left, so it is the winner.", *dropped]
    if failed := search.get("failed"):
        lines.append(
            f"{failed:,} requests failed twice, and count as wrong answers; to ask them again, "
            "delete search-failures.json and rerun."
        )
    return lines


def effect_rows(search: Search) -> TableRows:
    return [
        {
            "level": f"{one['factor']}={one['level']}",
            "effect": _points(one["effect"]),
            "95% interval": " to ".join(map(_points, one["effect_ci"])),
        }
        for one in search["effects"]
    ]


def front_rows(search: Search) -> TableRows:
    front = (one for one in search["ranking"] if one["on_front"])
    return [
        {
            "candidate": one["name"],
            "prompt tokens": f"{one['prompt_tokens']:,.0f}",
            "estimate": percent(one["estimate"]),
            "replies": one["replies"],
        }
        for one in sorted(front, key=lambda one: one["prompt_tokens"])
    ]


def verdict_rows(search: Search) -> TableRows:
    """One row, or none while the test is unfinished."""
    if not (comparison := search["comparison"]):
        return []
    first = {MEASURES[comparison["metric"]].title: comparison["arm"], "n": comparison["n"]}
    return [first | verdict_row(comparison) | {"verdict": verdict_text(comparison)}]


def wording_rows(wordings: Mapping[str, Any]) -> TableRows:
    """From a task's `wordings` in metrics.json: a row for each wording, and one for the spread."""
    rows: dict[str, dict[str, Any]] = {}
    spread = {"wording": "spread"}
    entries = (entry for own in wordings.values() for entry in own["each"].values())
    share = "solved" if any(entry["too_long"] for entry in entries) else "accuracy"
    for arm, own in wordings.items():
        heading = f"solved by {arm}" if share == "solved" else arm
        is_compared = own["spread"]["difference"] is not None
        for name, entry in own["each"].items():
            row = rows.setdefault(name, {"wording": name})
            row[heading] = percent(entry[share])
            if is_compared:
                row[f"gain of {arm}"] = _gain(entry)
        spread[heading] = percent(own["spread"][share])
        if is_compared:
            spread[f"gain of {arm}"] = percent(own["spread"]["difference"])
    return [*rows.values(), spread]


def _gain(entry: Mapping[str, Any]) -> str:
    if entry["difference"] is None:
        return MISSING
    interval = " to ".join(map(_points, entry["difference_ci"] or ()))
    return _points(entry["difference"]) + (f" ({interval})" if interval else "")


def _points(difference: float) -> str:
    return f"{100 * difference:+z.1f}"
