"""WL refinement round by round, as in the CL-OWL paper's Figure 2."""

from colorsys import hls_to_rgb
from math import ceil

import networkx as nx
from matplotlib.figure import Figure
from torch_geometric.data import Data

from graphllm.core.errors import UserError
from graphllm.data.graphs import batch_of, to_networkx
from graphllm.report.plotting import new_figure
from graphllm.wl.labels import labels_by_round

_MOST_NODES = 200
_MOST_PANELS = 12
_COLUMNS = 4


def refinement_figure(graph: Data) -> Figure:
    """A panel for each round, in which a node shows its label. Of many, the first and the last."""
    if graph.num_nodes > _MOST_NODES:
        raise UserError(
            f"A graph of {graph.num_nodes:,} nodes is too large to draw; draw a sample of at most "
            f"{_MOST_NODES}, as with data.sizes=[30]."
        )
    rounds = list(enumerate(labels.tolist() for labels in labels_by_round(*batch_of([graph]))))
    del rounds[_MOST_PANELS - 1 : -1]
    plain = to_networkx(graph).to_undirected()
    places = nx.spring_layout(plain, seed=0)
    columns, lines = min(_COLUMNS, len(rounds)), ceil(len(rounds) / _COLUMNS)
    figure = new_figure(3.6 * columns, 3.6 * lines)
    for panel, (number, labels) in enumerate(rounds, start=1):
        axes = figure.add_subplot(lines, columns, panel)
        hues = (label / max(1, *labels) / 2 for label in labels)
        nx.draw_networkx(
            plain,
            places,
            ax=axes,
            labels=dict(enumerate(labels)),
            node_color=[hls_to_rgb(hue, 0.62, 0.8) for hue in hues],
            node_size=min(320, 6000 / len(labels)),
            font_size=8 if len(labels) <= 40 else 4,
            edge_color="#a9b0b8",
        )
        axes.set_title(f"round {number}: {len(set(labels))} label{'s' * (max(labels) > 0)}")
        axes.set_axis_off()
    return figure
