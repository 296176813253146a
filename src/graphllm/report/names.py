"""Names as a paper prints them, such as CL-OWL for `cl_owl`."""

from collections.abc import Mapping

from graphllm.analysis.frame import POOLED

_ARMS = {
    "tlg_a": "TLG-A",
    "tlg_f": "TLG-F",
    "no_wl": "No WL",
    "l_owl": "L-OWL",
    "c_owl": "C-OWL",
    "cl_owl": "CL-OWL",
    "tlg_a_directed": "TLG-A (directed)",
    "cl_owl_directed": "CL-OWL (directed)",
    "ascii_tree": "ASCII tree",
    "graphml": "GraphML",
    "graphtext": "GraphText",
    "llaga": "LLaGA",
    "ofa": "OFA",
    "gcn": "GCN",
    "adamic_adar": "Adamic-Adar",
    "wl_linear": "WL linear",
    "pseudo_a2y": "Pseudo-label, 2 steps",
    "pseudo_a3y": "Pseudo-label, 3 steps",
}
_DATA = {
    "citeseer": "Citeseer",
    "pubmed": "PubMed",
    "arxiv": "OGBN-ArXiv",
    "nlgraph": "NLGraph",
    **{family: family.upper() for family in ("er", "ba", "ws", "sbm", "dag")},
}
_TASKS = {
    "cycle": "Cycle check",
    "max_flow": "Maximum flow",
    "triangle_count": "Triangle counting",
    "triangle_member": "Triangle membership",
    "node_class": "Node classification",
    "graph_class": "Graph classification",
    "link": "Link prediction",
    "flow": "Weighted flow",
    "bfs_order": "BFS order",
    "dfs_order": "DFS order",
    "max_clique": "Maximum clique",
    "tsp": "TSP",
    "reformulate": "Reformulation",
}
_MODELS = {"gpt-4o": "GPT-4o", "gpt-4o-mini": "GPT-4o mini", "gpt-3.5-turbo": "GPT-3.5 Turbo"}
# These need only a capital and spaces. A user's own names stay as they were typed.
_PLAIN_WORDS = """
    adjacency_list composed edge_list incident original placebo
    label_propagation majority neighbor_vote shortcut
    algorithms cora karate sparse synthetic trees complete grid path tree
    bipartite bridges clustering coloring common_neighbors components diameter distance edge_count
    edge_exists hamilton_path has_cycle level_order matching neighbors node_count node_degree
    nodes_at_depth postorder predecessors preference preorder reachability relation_chain
    relation_count relation_intersection route shortest_path spanning_tree
    topological_order vertex_cover
"""
_SHIPPED = {
    **{name: name.replace("_", " ").capitalize() for name in [*_PLAIN_WORDS.split(), POOLED]},
    **_ARMS,
    **_DATA,
    **_TASKS,
    **_MODELS,
}


def display_name(name: object, names: Mapping[str, str] | None = None) -> str:
    """The name of an arm, model, task, data set or family. `names` is `report.names`.

    >>> display_name("gpt-4o / cl_owl (hops=2)")
    'GPT-4o / CL-OWL (hops=2)'
    """
    text = str(name)
    for table in (names or {}, _SHIPPED):
        if text in table:
            return table[text]
    model, slash, arm = text.partition(" / ")
    if slash:
        return f"{display_name(model, names)} / {display_name(arm, names)}"
    base, bracket, settings = text.partition(" (")
    return display_name(base, names) + bracket + settings if bracket else text
