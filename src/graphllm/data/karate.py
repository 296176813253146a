"""Zachary's karate club, which networkx embeds, so it needs no download."""

import networkx as nx
import torch
from torch_geometric.data import Data

from graphllm.data.graphs import as_graph
from graphllm.data.node_inputs import SourceWithInputs


class KarateClub(SourceWithInputs):
    """34 members, each classed by the side they took when the club broke up.

    Of every four members in a row, the first is for training, the second for validation and the
    other two for testing.
    """

    def load(self) -> Data:
        club = nx.karate_club_graph()
        graph = as_graph(club)
        graph.y = torch.tensor([int(side == "Officer") for _, side in club.nodes(data="club")])
        del graph.club
        place = torch.arange(len(club)) % 4
        graph.train_mask, graph.val_mask, graph.test_mask = place == 0, place == 1, place > 1
        return graph
