"""An encoder from outside the package: adjacency lists that also state each node's degree.

PYTHONPATH=examples python -m graphllm 'encoder=[cl_owl,degrees]' --config-dir examples/conf
"""

from torch_geometric.data import Data

from graphllm import Encoder
from graphllm.data.graphs import neighbor_lists
from graphllm.encoders.wording import Wording


class Degrees(Encoder):
    def legend(self, wording: Wording) -> str:
        return "«GRAPH» has one line for each node: its degree, then its neighbors."

    def write(self, graph: Data, wording: Wording) -> str:
        names = graph.node_names
        lines = [
            f"{name} (degree {len(around)}): {', '.join(names[other] for other in around)}"
            for name, around in zip(names, neighbor_lists(graph), strict=True)
        ]
        return "\n".join(["«GRAPH»", *lines])
