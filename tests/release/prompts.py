"""A hash of the prompts of every preset, as a model receives them."""

from pathlib import Path

import networkx as nx

from graphllm import evaluate
from graphllm.hashing import digest

FEATURES = Path(__file__).with_name("28712d0") / "features.npy"
TEXT = Path(__file__).with_name("karate_text.csv")

# Written out, so that a new preset needs no pin from a release that lacked it.
UNDIRECTED = ["c_owl", "cl_owl", "incident", "l_owl", "no_wl", "placebo", "tlg_a", "tlg_f"]
DIRECTED = ["cl_owl_directed", "composed", "tlg_a_directed"]
FORMATS = ["adjacency_list", "edge_list", "graphml"]
ENCODERS = [*UNDIRECTED, *DIRECTED, *FORMATS]
WORDINGS = ["default", "expert", "formal", "regraph", "story", "terse"]
PALETTES = ["c3", "c6", "c9", "c9_3", "c9_5", "hue_ids", "paper", "person_names"]
EXPERIMENTS = ["graph_reasoning", "regraph_preference", "regraph_qa", "regraph_reformulate"]
EXPERIMENTS_ON_CLASSES = ["colors", "compression", "invariance", "wording"]
KARATE = {"data.sizes": [8], "limit": 2}
SMALL = {"data.sizes": [8], "data.per_size": 1, "limit": 2}


def _named_graph(kind):
    graph = kind([("Ada", "Bo, Jr"), ("Bo, Jr", "Cy"), ("Cy", "Ada"), ("Cy", "Dee Dee")])
    graph.add_edge("Ada", "Cy")
    nx.set_edge_attributes(graph, {edge: n + 1.5 for n, edge in enumerate(graph.edges)}, "weight")
    return graph


def _typed_graph():
    graph = _named_graph(nx.DiGraph)
    nx.set_node_attributes(
        graph, {node: f"kind{len(node) % 2}" for node in graph}, "node_type_name"
    )
    nx.set_edge_attributes(graph, {e: f"to{len(e[1]) % 2}" for e in graph.edges}, "edge_type_name")
    return graph


def _line(**fields):
    return {"edges": [["Ann", "Bo"], ["Bo", "Cy"]]} | fields


def _all(**settings):
    return {"encoder": ENCODERS, "settings": settings}


CASES = {
    "classes": _all(**KARATE, wordings=WORDINGS),
    "classes near the target, with an example": _all(**KARATE, hops=1, shots=1),
    "links": _all(**KARATE) | {"task": "link"},
    "pairs": _all() | {"data": [nx.path_graph(6)], "task": ["shortest_path", "max_flow"]},
    "names": _all() | {"data": [_named_graph(nx.Graph)], "task": ["neighbors", "cycle"]},
    "direction ignored": _all() | {"data": [_named_graph(nx.DiGraph)], "task": "cycle"},
    "direction and weights": {
        "data": [_named_graph(nx.DiGraph)],
        "task": ["flow", "predecessors"],
        "encoder": [*DIRECTED, "adjacency_list", "graphml"],
    },
    "types": _all() | {"data": [_typed_graph()], "task": "node_count"},
    "trees": {
        "experiment": "regraph_qa",
        "encoder": [*FORMATS, "ascii_tree"],
        "settings": SMALL | {"wordings": WORDINGS},
    },
    "every task in every wording": {
        "experiment": "algorithms",
        "encoder": "composed",
        "settings": SMALL | {"limit": 1, "wordings": WORDINGS},
    },
    "free questions": {
        "data": [
            _line(question="Is {query[0]} a leaf?", query=["Cy"], answer=True),
            _line(question="How many?", answer=2),
            _line(question="How dense?", answer=0.667),
            _line(question="Which shape?", answer="path"),
            _line(question="Which shape?", answer="path", options=["path", "ring"]),
            _line(question="Which leaves?", answer=["Ann", "Cy"]),
            _line(question="Which way?", answer=["Ann", "Bo"], answer_type="nodes"),
        ],
    },
    "own text": {"data": [_line(task="edge_count", original="Count.")], "encoder": "original"},
    "graphtext": {
        "encoder": [],
        "baseline": "graphtext",
        "settings": KARATE | {"data.features": str(FEATURES)},
    },
    "node text": _all(**KARATE, show_text="all", **{"data.text": str(TEXT)}),
    "palettes": {
        "encoder": [],
        "settings": KARATE
        | {f"arms.{name}": {"encoder": "cl_owl", "palette": name} for name in PALETTES},
    },
    **{name: {"experiment": name, "settings": SMALL} for name in EXPERIMENTS},
    **{
        name: {"experiment": name, "data": "karate", "settings": KARATE}
        for name in EXPERIMENTS_ON_CLASSES
    },
}


def prompt_hashes(case):
    """By task and arm."""
    arguments = {"baseline": [], **CASES[case]}
    arguments["settings"] = {**arguments.get("settings", {}), "wandb.mode": "disabled"}
    records = evaluate(**arguments, llm=lambda messages: "").records
    return {
        " ".join(map(str, key)): digest(sorted(map(digest, rows["prompt"])))[:12]
        for key, rows in records.groupby(["task", "arm"])
    }
