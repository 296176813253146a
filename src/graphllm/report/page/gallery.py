"""The instances that the page shows: those on which the arms disagree first, within a budget."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from graphllm.analysis.rows import Row
from graphllm.analysis.sections import Section
from graphllm.data.graphs import batch_of, written_edges
from graphllm.hashing import digest
from graphllm.tasks.instance import Instance
from graphllm.wl.labels import ordered_wl

MOST_INSTANCES = 400
MOST_BYTES = 8_000_000
_MOST_CHARACTERS = 30_000
_MOST_NODES = 300
_AGREEMENTS_SHOWN = 0.2

# A section's number, and the rows of one instance in it, each with the name of its series.
Entry = tuple[int, list[tuple[str, Row]]]


def gallery(sections: Sequence[Section]) -> tuple[list[dict[str, Any]], int]:
    """The instances to show, and how many there are in all."""
    by_instance = defaultdict(list)
    for number, section in enumerate(sections):
        for name, rows in section.rows.items():
            for row in rows:
                by_instance[number, row.instance.id].append((name, row))
    # The hash draws a sample that is the same each time.
    entries = [(key[0], by_instance[key]) for key in sorted(by_instance, key=digest)]

    shown: list[dict[str, Any]] = []
    size = 0
    chosen = list(islice(_in_turns(entries), MOST_INSTANCES))
    graphs = _graphs([rows[0][1].instance for _, rows in chosen])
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


def _disagreement(rows: list[tuple[str, Row]]) -> float:
    """0 if all give one answer. It is largest where the prompts split evenly on being right."""
    records = [row.record for _, row in rows if row.record.scored]
    if len({str(record.prediction) for record in records}) < 2:
        return 0
    prompted = [record for record in records if record.prompt] or records
    right = sum(record.outcome == "correct" for record in prompted) / len(prompted)
    return 1 + min(right, 1 - right)


def _item(section: int, rows: list[tuple[str, Row]], graph: dict | None) -> dict[str, Any]:
    instance = rows[0][1].instance
    names = instance.graph.node_names
    several_seeds = len({row.seed for _, row in rows}) > 1
    return {
        "section": section,
        "id": instance.id,
        "task": instance.task,
        "nodes": len(names),
        "query": [names[node] for node in instance.query],
        "gold": instance.describe_gold(),
        "disagreement": _disagreement(rows),
        "graph": graph,
        "replies": [_reply(name, row, several_seeds) for name, row in rows],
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


def _reply(series: str, row: Row, several_seeds: bool) -> dict[str, Any]:
    record = row.record
    details = [record.arm] * (record.arm not in series) + [f"seed {row.seed}"] * several_seeds
    details += [f"repeat {record.repeat}"] * (record.repeat > 0)
    prompt = "\n\n".join(f"[{message['role']}]\n{message['content']}" for message in record.prompt)
    return {
        "series": series,
        "detail": ", ".join(details),
        "outcome": record.outcome,
        "prediction": _clipped(row.instance.describe(record.prediction)),
        "prompt": _clipped(prompt),
        "reply": _clipped(record.reply or record.error or ""),
        "scores": sorted((record.scores or {}).items(), key=lambda pair: -pair[1])[:8],
    }


def _clipped(text: str) -> str:
    left_out, half = len(text) - _MOST_CHARACTERS, _MOST_CHARACTERS // 2
    if left_out <= 0:
        return text
    return f"{text[:half]}\n[{left_out:,} more characters are in records.jsonl]\n{text[-half:]}"
