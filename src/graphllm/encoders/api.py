"""`encode` and `decode`: the encoders of a run, from Python."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from omegaconf import DictConfig
from omegaconf.errors import OmegaConfBaseException
from torch_geometric.data import Data

from graphllm.core.errors import UserError, first_line
from graphllm.core.nested import flatten
from graphllm.core.presets import as_dict, build, load_preset, names_a_file
from graphllm.data.conversion import parts_of
from graphllm.data.graphs import as_graph, check_weights, is_multigraph, make_graph, without_weights
from graphllm.data.multigraphs import as_multigraph, has_relations, triples_in
from graphllm.encoders.base import Encoder
from graphllm.encoders.formats.base import one_weight_each
from graphllm.encoders.parts.layouts import Triples
from graphllm.encoders.reading import read_layout
from graphllm.encoders.scene import Labels, write_scene
from graphllm.encoders.shorthands import spelled_out
from graphllm.encoders.wording import Wording
from graphllm.wl.colors import as_palette
from graphllm.wl.transform import OrderedWL

_AROUND_THE_GRAPH = ("prompt", "hops", "shots", "wl", "show_text", "text_words")


def encode(
    graph: Any,
    encoder: str | Path | Encoder = "cl_owl",
    *,
    query: Sequence[Hashable] | int | str | None = None,
    hops: int | None = None,
    weights: bool = False,
    num_rounds: int | None = None,
    prompt: str | Path | Mapping[str, Any] | None = None,
    **settings: Any,
) -> str:
    """Write a graph as a run's prompts do. Only triples keep their self-loops.

    Args:
        graph: a networkx or PyG graph, an adjacency matrix, or a list of edges or of triples.
        encoder: a name in conf/encoder/, a preset's YAML file, or an `Encoder`. The `prompt` and WL
            rounds of a file, such as a search writes, count unless they are given here. So does
            its `hops`, if there is a query.
        query: the node or nodes to mark as the target, by name or, in a PyG graph, by index.
        hops: show only the nodes this near the query. Labels are those of the whole graph.
        weights: also write each edge's `weight`, or in a PyG graph its `edge_weight`.
        num_rounds: the rounds of WL refinement. Default: until nothing changes.
        prompt: a name in conf/prompt/, a YAML file, or its contents.
        **settings: fields of the named encoder, such as `order="bfs"` or `palette="c9"`.
    """
    if hops is not None and hops < 0:
        raise UserError(f"hops is {hops}; give 0 or more, or None for the whole graph.")
    if isinstance(encoder, str | Path) and names_a_file(encoder):
        encoder, around = _encoder_from_file(Path(encoder), settings)
        if hops is None and query is not None:
            hops = around.get("hops")
        if num_rounds is None:
            num_rounds = (around.get("wl") or {}).get("rounds")
        prompt = prompt or around.get("prompt")
    elif isinstance(encoder, str):
        encoder = encoder_from_preset(encoder, **settings)
    elif not isinstance(encoder, Encoder):
        raise UserError(f"The encoder is a {type(encoder).__name__}; give a name or an Encoder.")
    elif settings:
        raise UserError(f"{', '.join(settings)} cannot change an Encoder; pass it to its class.")
    prompt = "default" if prompt is None else prompt
    if not isinstance(prompt, Mapping):
        prompt = (load_preset if names_a_file(prompt) else _shipped)("prompt", prompt)
    if not isinstance(weights, bool):
        raise UserError("weights takes True or False; put the weights on the graph's edges.")
    if weights and "weights" not in encoder.shows:
        raise UserError(
            "This encoder does not show weights; leave weights=True out, or use one that does, "
            "such as composed with a shipped layout."
        )

    wants_triples = isinstance(getattr(encoder, "layout", None), Triples)
    is_multi = triples_in(graph) is not None or (wants_triples and has_relations(graph))
    simple = (as_multigraph if is_multi else as_graph)(graph)
    simple = simple if weights else without_weights(simple)
    if weights:
        check_weights(simple)
    labels = None
    if encoder.uses_wl and is_multigraph(simple):
        labels = Labels.of_multigraph(simple, num_rounds)
    elif encoder.uses_wl:
        values = OrderedWL(num_rounds)(simple).wl_label
        labels = Labels(values, max(values.tolist(), default=0))
    nodes = query_indices(graph, simple, query)
    return write_scene(encoder, Wording(prompt), simple, nodes, hops=hops, labels=labels)


def decode(text: str, *, directed: bool | None = None) -> Data:
    """Read a graph from text, in whichever format it has. Self-loops and repeats are dropped.

    The edges keep their written order. Nodes named by numbers come in numeric order, and others
    in the order of their first mention. Weights become `edge_weight`.

    Args:
        text: the output of `encode`, a variant of it that a model wrote, or a whole reply, of
            which the last `<graph>` block counts.
        directed: default: as the text declares. Where it declares nothing, an edge list, an
            adjacency list and an ASCII tree are directed, and the other layouts are not.
    """
    if not isinstance(text, str):
        raise UserError(f"The text is a {type(text).__name__}; give a string.")
    graph = read_layout(text)
    if graph is None:
        raise UserError(
            "The text is not a graph; give what `encode` writes, or an edge list, an adjacency "
            "list, an ASCII tree or GraphML with no DOCTYPE, and nothing around it."
        )
    names = list(graph.nodes)
    if all(name.isdecimal() for name in names):
        names.sort(key=lambda name: (len(name), name))
    index = {name: i for i, name in enumerate(names)}
    pairs = [(index[u], index[v]) for u, v in graph.edges]
    if directed is None:
        directed = graph.directed
    edges, weights = one_weight_each(pairs, graph.weights, names, directed)
    return make_graph(edges, names, directed, weights)


_shipped = cache(load_preset)


def encoder_from_preset(name: str, /, **settings: Any) -> Encoder:
    """An encoder of conf/encoder/, with `settings` in place of the preset's."""
    preset = {key: value for key, value in _shipped("encoder", name)[name].items() if key != "hops"}
    if preset.get("palette") is not None:
        preset["palette"] = _shipped("palette", "paper")
    return _changed(name, preset, settings)


def _encoder_from_file(path: Path, settings: dict[str, Any]) -> tuple[Encoder, dict[str, Any]]:
    """The file's first encoder, and its settings for the prompt around the graph."""
    preset = next(iter(load_preset("encoder", path).values()), None)
    if not isinstance(preset, dict):
        raise UserError(f"{path} holds no encoder; give a file like those in conf/encoder/.")
    # What the preset leaves to the run, as in `hops: ${hops}`, gets a run's default.
    defaults = dict.fromkeys(_AROUND_THE_GRAPH) | {"palette": _shipped("palette", "paper")}
    try:
        preset = as_dict(DictConfig(preset, parent=DictConfig(defaults)))
    except OmegaConfBaseException as error:
        raise UserError(f"{path} is not valid ({first_line(error)}); mend that entry.") from None
    around = {key: preset.pop(key) for key in _AROUND_THE_GRAPH if key in preset}
    if isinstance(around.get("prompt"), dict):
        around["prompt"] = flatten(_shipped("prompt", "default")) | flatten(around["prompt"])
    return _changed(path.stem, preset, settings), around


def _changed(name: str, preset: dict[str, Any], settings: dict[str, Any]) -> Encoder:
    if settings.get("palette") is not None:
        settings = settings | {"palette": as_palette(settings["palette"])}
    return build(name, preset | spelled_out(preset, settings))


def query_indices(graph: Any, simple: Data, query: Any) -> list[int]:
    if query is None:
        return []
    index: dict[Hashable, int] = {name: i for i, name in enumerate(simple.node_names)}
    is_indexed = isinstance(graph, Data) or triples_in(graph) is not None
    own_nodes = range(simple.num_nodes) if is_indexed else parts_of(graph).nodes
    index |= {node: i for i, node in enumerate(own_nodes)}
    if hasattr(query, "tolist"):
        query = query.tolist()
    is_one_node = not isinstance(query, list | tuple) or (
        isinstance(query, tuple) and query in index
    )
    try:
        return [index[node] for node in ([query] if is_one_node else query)]
    except KeyError as error:
        raise UserError(f"The query names {error}; give a node of the graph.") from None
