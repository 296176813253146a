"""Metrics as rows of text, for the terminal, the page and the files."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tabulate import tabulate

from graphllm.analysis.measures import MEASURES

MISSING = "-"
UNUSUAL_OUTCOMES = ("unparsed", "truncated", "too_long", "error")

# The metrics of each arm.
Arms = Mapping[str, Mapping[str, Any]]
TableRows = list[dict[str, Any]]


def columns_of(rows: Sequence[Mapping[str, object]]) -> list[str]:
    return list(dict.fromkeys(key for row in rows for key in row))


def one_line(value: object) -> str:
    """With single spaces for all white space, and no character that a terminal would obey."""
    words = " ".join(str(value).split())
    return (
        words
        if words.isprintable()
        else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in words)
    )


def table(rows: Sequence[Mapping[str, object]]) -> str:
    """Rows under their keys: the first column and verdicts to the left, the rest to the right."""
    columns = columns_of(rows)
    return tabulate(
        [[row.get(column, MISSING) for column in columns] for row in rows],
        columns,
        disable_numparse=True,
        colalign=["left" if c in (columns[0], "verdict") else "right" for c in columns],
    )


def result_rows(arms: Arms, with_solved: bool = False) -> TableRows:
    """One task's metrics, an arm to a row. Only outcomes and mistakes that occur get columns."""
    seen = [o for o in UNUSUAL_OUTCOMES if any(arm["outcomes"][o] for arm in arms.values())]
    mistakes = (arm.get("mistakes", {}).items() for arm in arms.values())
    made = list(dict.fromkeys(name for counts in mistakes for name, count in counts if count))
    unlike_prompts = differ_in_kind(arm["given"] for arm in arms.values() if "given" in arm)
    rows = []
    for name, metrics in arms.items():
        given = metrics.get("given", {})
        row = {
            "arm": name,
            "n": metrics["n"],
            "accuracy": percent(metrics["accuracy"]),
            "95% interval": interval(metrics["accuracy_ci"]),
        }
        if with_solved or any_too_long(arms):
            row["share solved"] = percent(metrics["solved"])
        if "macro_f1" in metrics:
            row["macro-F1"] = percent(metrics["macro_f1"])
        elif "relative_error" in metrics:
            row["MAE"] = _number(metrics["mae"], ".2f")
            row["RMSE"] = _number(metrics["rmse"], ".2f")
            row["rel. error"] = _number(metrics["relative_error"], ".3f")
        row |= {key: percent(metrics[key]) for key in ("feasible", "value") if key in metrics}
        row["prompt tokens"] = _number(metrics["prompt_tokens"], ".0f")
        row["decoding"] = metrics["decoding"] or given.get("decoding") or MISSING
        if given and unlike_prompts:
            row |= given_columns(given)
        row |= {name.replace("_", " "): metrics.get("mistakes", {}).get(name, 0) for name in made}
        rows.append(row | {outcome: metrics["outcomes"][outcome] for outcome in seen})
    return rows


def any_too_long(arms: Arms) -> bool:
    return any(arm["outcomes"]["too_long"] for arm in arms.values())


def count_for(share: str, metrics: Mapping[str, Any]) -> int:
    """The number of records that an arm's "accuracy" or "solved" is a share of."""
    return sum(metrics["outcomes"].values()) if share == "solved" else metrics["n"]


def differ_in_kind(every: Iterable[Mapping[str, Any]]) -> bool:
    """Whether some arm was given more than a sample's structure and classes."""
    return any(given["inputs"] != "none" or given["structure"] == "graph" for given in every)


def given_columns(given: Mapping[str, Any]) -> dict[str, str]:
    counts = {"shown": round(given["shown_labels"], 1), "trained": given["training_labels"]}
    labels = ", ".join(f"{count:,.7g} {how}" for how, count in counts.items() if count)
    if given["training_labels"] is None:
        labels = "unknown"
    return {"structure": given["structure"], "labels": labels or "0", "inputs": given["inputs"]}


def rewrite_rows(arms: Arms) -> TableRows:
    """How often each arm's graph was rewritten, into what and how well, in percent."""
    rows = []
    for name, metrics in arms.items():
        if "preference" in metrics:
            shares = metrics["preference"]
            rows.append({"preference": name} | {k: percent(v) for k, v in shares.items()})
        elif own := metrics.get("rewrites"):
            shares = {"rewritten": own["rate"]} | {f"to {k}": v for k, v in own["into"].items()}
            shares |= {key: own[key] for key in ("copied", "unreadable", "exact", "score")}
            rows.append({"rewrites": name} | {k: percent(v) for k, v in shares.items()})
    return rows


def retrieval_rows(arms: Arms) -> TableRows:
    """How often the part held the answer, in percent, and how that divides the wrong replies."""
    return [
        {
            "retrieval": name,
            "covered": percent(own["covered"]),
            "not retrieved": f"{own['not_retrieved']:,}",
            "retrieved, but wrong": f"{own['retrieved_but_wrong']:,}",
        }
        for name, metrics in arms.items()
        if (own := metrics.get("retrieval"))
    ]


def episode_rows(arms: Arms) -> TableRows:
    """For arms with turns or programs: the means of an episode, and the distinct programs."""
    rows = []
    for name, metrics in arms.items():
        row = {"turns": f"{metrics.get('turns', 1):.1f}"}
        if "programs" in metrics:
            row["distinct programs"] = f"{metrics['programs']:,}"
        if tools := metrics.get("tools"):
            row |= {
                "tool calls": f"{tools['tool_calls']:.1f}",
                "bad calls": f"{tools['bad_calls']:.1f}",
            }
            row["at max_turns (%)"] = percent(tools["reached_max_turns"])
        if len(row) > 1 or "turns" in metrics:
            rows.append({"episodes": name} | row)
    return rows


def cost_rows(costs: Arms) -> TableRows:
    """From `Section.costs`."""
    rows = []
    for name, own in costs.items():
        row = {"cost": name, "tokens an instance": _number(own["tokens"], ",.0f")}
        row["tokens a right answer"] = _number(own["tokens_per_right"], ",.0f")
        if own["cost"] is not None:
            row["$ an instance"] = _number(own["cost"], ".6f")
            row["$ a right answer"] = _number(own["cost_per_right"], ".6f")
            row["$ in all"] = _number(own["total_cost"], ",.4f")
        rows.append(row)
    return rows


def flip_rows(arms: Arms) -> TableRows:
    """How often each arm's answer changes, in percent."""
    titles = {"variants": "when renumbered", "repeats": "when repeated"}
    return [
        {"answer flips": name}
        | {
            titles[kind]: f"{percent(flips['rate'])} ({interval(flips['ci'])}; n={flips['n']})"
            for kind, flips in metrics["flips"].items()
        }
        for name, metrics in arms.items()
        if metrics.get("flips")
    ]


def verdict_row(comparison: Mapping[str, Any]) -> dict[str, str]:
    """Differences in a share are in points."""
    difference, p = comparison["difference"], comparison["p_adjusted"]
    signed = MEASURES[comparison["metric"]].signed
    return {
        "against": comparison["against"],
        "difference": MISSING if difference is None else signed(difference),
        "95% interval": " to ".join(map(signed, comparison["difference_ci"] or ())) or MISSING,
        "adjusted p": p_text(p),
        "verdict": comparison["verdict"],
    }


def p_text(p: float | None) -> str:
    return MISSING if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def percent(share: float | None) -> str:
    return MISSING if share is None else f"{100 * share:.1f}"


def interval(ends: Sequence[float] | None) -> str:
    return " to ".join(map(percent, ends)) if ends else MISSING


def _number(value: float | None, style: str) -> str:
    if value is None:
        return MISSING
    return format(value, style if value < 1e7 else ".1e")
