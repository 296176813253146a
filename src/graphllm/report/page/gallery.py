"""The instances that the page lists, as the data of its script, within a budget."""

import json
from functools import cache
from itertools import islice
from typing import Any

from graphllm.analysis.results import Results
from graphllm.report.page.drawings import PromptReader, answer_on, graph_of
from graphllm.report.page.privacy import Redactor
from graphllm.report.page.sample import Entry, Reply, disagreement, failure_of, in_order_of_choice
from graphllm.report.page.turns import called_nodes, names_for_tools, turns_of

MOST_INSTANCES = 400
MOST_BYTES = 8_000_000
_MOST_CHARACTERS = 30_000


def gallery(results: Results, redact: Redactor, spare_bytes: int) -> list[dict[str, Any]]:
    """Those on which the arms disagree come first."""
    reader_of = cache(lambda run, arm: PromptReader(results.runs[run], arm))
    shown: list[dict[str, Any]] = []
    room = min(MOST_BYTES, spare_bytes)
    for entry in islice(in_order_of_choice(results.sections), MOST_INSTANCES):
        item = _item(entry, redact)
        for own, (_, instance, record, _, run) in zip(item["replies"], entry.replies, strict=True):
            if record.retrieved is not None:
                own["graph"] = graph_of(instance, record.retrieved)
            drawn = own.get("graph", item["graph"])
            own |= reader_of(run, record.arm).marks(instance, record, drawn.get("nodes"))
            if called := called_nodes(record):
                own["called"] = [
                    node
                    for node, name in enumerate(names_for_tools(instance, drawn))
                    if name in called
                ]
            if drawn["shape"]:
                own["answer"] = answer_on(drawn, instance, record.prediction)
        room -= len(as_script(item))
        if room < 0:
            break
        shown.append(item)
    return sorted(shown, key=lambda item: -item["disagreement"])


def as_script(value: Any) -> str:
    """JSON that cannot end the script element that holds it."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


def _item(entry: Entry, redact: Redactor) -> dict[str, Any]:
    instance = entry.replies[0].instance
    names = instance.graph.node_names
    several_seeds = len({reply.seed for reply in entry.replies}) > 1
    params = {**(instance.params or {}), "rewrite as": instance.target}.items()
    return {
        "section": entry.section,
        "id": instance.id,
        "nodes": len(names),
        "query": [names[node] for node in instance.query],
        "params": ", ".join(f"{name}: {value}" for name, value in params if value is not None),
        "gold": _clipped(instance.describe_gold()),
        "disagreement": disagreement(entry.replies),
        "graph": graph_of(instance),
        "replies": [_reply(reply, several_seeds, redact) for reply in entry.replies],
    }


def _reply(reply: Reply, several_seeds: bool, redact: Redactor) -> dict[str, Any]:
    record, details = reply.record, []
    if record.arm not in reply.label:
        details.append(record.arm)
    if several_seeds:
        details.append(f"seed {reply.seed}")
    if record.repeat:
        details.append(f"repeat {record.repeat}")
    if record.covered is not None and not record.correct:
        retrieved = "retrieved, but wrong" if record.outcome == "wrong" else "retrieved"
        details.append(retrieved if record.covered else "not retrieved")
    prompt = "\n\n".join(f"[{message['role']}]\n{message['content']}" for message in record.prompt)
    text = record.reply or redact.message(record.error or "")
    return {
        "series": redact(reply.label),
        "detail": ", ".join(details),
        "outcome": record.outcome,
        "failure": failure_of(record),
        "reason": record.reason,
        "prediction": _clipped(reply.instance.describe(record.prediction)),
        "prompt": _clipped(prompt),
        "reply": _clipped(text),
        **({"turns": turns} if (turns := turns_of(record, _clipped)) else {}),
        "scores": sorted((record.scores or {}).items(), key=lambda pair: -pair[1])[:8],
    }


def _clipped(text: str) -> str:
    left_out, half = len(text) - _MOST_CHARACTERS, _MOST_CHARACTERS // 2
    if left_out <= 0:
        return text
    return f"{text[:half]}\n[{left_out:,} more characters are in records.jsonl]\n{text[-half:]}"
