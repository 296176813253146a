"""The instances that the page shows: those on which the arms disagree first, within a budget."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from graphllm.analysis.sections import Section
from graphllm.data.graphs import batch_of, written_edges
from graphllm.hashing import digest
from graphllm.runs.records import Record
from graphllm.tasks.instance import Instance
from graphllm.wl.labels import ordered_wl

MOST_INSTANCES = 400
MOST_BYTES = 8_000_000
_MOST_CHARACTERS = 30_000
_MOST_NODES = 300
_AGREEMENTS_SHOWN = 0.2


class _Reply(NamedTuple):
    label: str
    instance: Instance
    record: Record
    seed: str


# A section's number, and every arm's replies to one instance in it.
Entry = tuple[int, list[_Reply]]


def gallery(sections: Sequence[Section]) -> tuple[list[dict[str, Any]], int]:
    """The instances to show, and how many there are in all."""
    by_instance = defaultdict(list)
    for number, section in enumerate(sections):
        for label, frame in section.frames.items():
            columns = (frame[name].tolist() for name in ("instance", "record", "seed"))
            for instance, record, seed in zip(*columns, strict=True):
                by_instance[number, instance.id].append(_Reply(label, instance, record, seed))
    # The hash draws a sample that is the same each time.
    entries = [(key[0], by_instance[key]) for key in sorted(by_instance, key=digest)]

    shown: list[dict[str, Any]] = []
    size = 0
    chosen = list(islice(_in_turns(entries), MOST_INSTANCES))
    graphs = _graphs([replies[0].instance for _, replies in chosen])
    for entry, graph in zip(chosen, graphs, strict=True):
        item = _item(*entry, graph)
        size += len(as_script(item))
        if size > MOST_BYTES:
            break
        shown.append(item)
    return sorted(shown, key=lambda item: -item["disagreement"]), len(entries)


def as_script(value: Any) -> str:
    """JSON that cannot end the script element that holds it."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


def _in_turns(entries: list[Entry]) -> Iterator[Entry]:
    """Mostly disagreements, with a share of the others among them, wherever the list is cut."""
    queues: dict[bool, list[Entry]] = {True: [], False: []}
    for entry in reversed(entries):
        queues[_disagreement(entry[1]) > 0].append(entry)
    for turn in range(1, len(entries) + 1):
        wanted = turn % round(1 / _AGREEMENTS_SHOWN) != 0
        yield (queues[wanted] or queues[not wanted]).pop()


def _disagreement(replies: list[_Reply]) -> float:
    """0 if all give one answer. It is largest where the prompts split evenly on being right."""
    records = [reply.record for reply in replies if reply.record.scored]
    if len({str(record.prediction) for record in records}) < 2:
        return 0
    prompted = [record for record in records if record.prompt] or records
    right = sum(record.outcome == "correct" for record in prompted) / len(prompted)
    return 1 + min(right, 1 - right)


def _item(section: int, replies: list[_Reply], graph: dict | None) -> dict[str, Any]:
    instance = replies[0].instance
    names = instance.graph.node_names
    several_seeds = len({reply.seed for reply in replies}) > 1
    return {
        "section": section,
        "id": instance.id,
        "task": instance.task,
        "nodes": len(names),
        "query": [names[node] for node in instance.query],
        "gold": instance.describe_gold(),
        "disagreement": _disagreement(replies),
        "graph": graph,
        "replies": [_reply(reply, several_seeds) for reply in replies],
    }


def _graphs(instances: Sequence[Instance]) -> list[dict[str, Any] | None]:
    """None for a graph that is too large to draw. The others are labelled in one batch."""
    small = [one.graph for one in instances if one.graph.num_nodes <= _MOST_NODES]
    labels = iter(ordered_wl(*batch_of(small)).tolist() if small else ())
    return [
        _graph(one, list(islice(labels, size)))
        if (size := one.graph.num_nodes) <= _MOST_NODES
        else None
        for one in instances
    ]


def _graph(instance: Instance, labels: list[int]) -> dict[str, Any]:
    graph = instance.graph
    return {
        "names": graph.node_names,
        "edges": written_edges(graph),
        "directed": graph.directed,
        "labels": labels,
        "classes": instance.visible_classes,
        "query": instance.query,
    }


def _reply(reply: _Reply, several_seeds: bool) -> dict[str, Any]:
    record, details = reply.record, []
    if record.arm not in reply.label:
        details.append(record.arm)
    if several_seeds:
        details.append(f"seed {reply.seed}")
    if record.repeat:
        details.append(f"repeat {record.repeat}")
    prompt = "\n\n".join(f"[{message['role']}]\n{message['content']}" for message in record.prompt)
    return {
        "series": reply.label,
        "detail": ", ".join(details),
        "outcome": record.outcome,
        "prediction": _clipped(reply.instance.describe(record.prediction)),
        "prompt": _clipped(prompt),
        "reply": _clipped(record.reply or record.error or "") + _second_reply(record.clarification),
        "scores": sorted((record.scores or {}).items(), key=lambda pair: -pair[1])[:8],
    }


def _second_reply(clarification: dict[str, Any] | None) -> str:
    if not clarification or clarification["reply"] is None:
        return ""
    question, reply = clarification["question"], _clipped(clarification["reply"])
    return f"\n\n[user]\n{question}\n\n[assistant]\n{reply}"


def _clipped(text: str) -> str:
    left_out, half = len(text) - _MOST_CHARACTERS, _MOST_CHARACTERS // 2
    if left_out <= 0:
        return text
    return f"{text[:half]}\n[{left_out:,} more characters are in records.jsonl]\n{text[-half:]}"
