"""What a choice between arms turns on: their cost, and the size of the graph."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from graphllm.analysis.paired import ALPHA
from graphllm.analysis.verdicts import Verdict, compare


def costs_of(frames: Mapping[str, pd.DataFrame]) -> dict[str, dict[str, Any]]:
    """For each arm that asks a model, what an instance and a right answer take.

    An arm is `unbeaten` if no other solves as many for less, or more for as much. That is in
    dollars if all have prices, and otherwise in tokens. A prompt that was too long costs nothing.
    """
    costs: dict[str, dict[str, Any]] = {}
    for label, frame in frames.items():
        if not frame["asks_model"].any():
            continue
        records, right = frame["record"].tolist(), int((frame["outcome"] == "correct").sum())
        tokens = sum(one.prompt_tokens + one.completion_tokens for one in records if one.turns)
        dollars = math.fsum(frame["cost"]) if frame["cost"].notna().all() else None
        costs[label] = {
            "solved": right / len(frame),
            "tokens": tokens / len(frame),
            "tokens_per_right": tokens / right if right else None,
            "cost": None if dollars is None else dollars / len(frame),
            "cost_per_right": dollars / right if right and dollars is not None else None,
            "total_cost": dollars,
        }
    unit = "tokens" if any(own["cost"] is None for own in costs.values()) else "cost"
    points = {label: (own["solved"], own[unit]) for label, own in costs.items()}
    for label, (solved, cost) in points.items():
        is_beaten = any(
            a >= solved and b <= cost and (a, b) != (solved, cost) for a, b in points.values()
        )
        costs[label]["unbeaten"] = solved > 0 and not is_beaten
    return costs


def crossovers(
    frames: Mapping[str, pd.DataFrame], pairs: list[tuple[str, str]]
) -> Iterator[dict[str, Any]]:
    """For pairs of labels, the size from which one solves more, having solved no more below it.

    It counts only if the gap on those sizes is clear, with Bonferroni's correction for every pair
    and every size that could have been picked.
    """
    shares = {
        label: (frame["outcome"] == "correct").groupby(frame["size"]).mean()
        for label, frame in frames.items()
        if frame["asks_model"].any()
    }
    pairs = [pair for pair in pairs if set(pair) <= shares.keys()]
    for pair in pairs:
        gaps = (shares[pair[0]] - shares[pair[1]]).dropna().sort_index()
        if len(gaps) < 2 or gaps.iloc[-1] == 0:
            continue
        leader, other = pair if gaps.iloc[-1] > 0 else pair[::-1]
        if (behind := gaps.index[gaps * gaps.iloc[-1] <= 0]).empty:
            continue
        size = gaps.index[gaps.index > behind[-1]][0]
        both = pd.concat([frames[one].assign(arm=one, model="") for one in (other, leader)])
        for found in compare(both[both["size"] >= size], "arm", other, ["solved"]):
            chances = len(pairs) * (len(gaps) - 1)
            if found["verdict"] == Verdict.BETTER and found["p_adjusted"] * chances < ALPHA:
                yield {"arm": leader, "overtakes": other, "size": int(size)}
