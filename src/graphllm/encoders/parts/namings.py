"""Namings: what the text calls each node."""

from abc import abstractmethod
from itertools import count, islice, product
from string import ascii_uppercase

from torch_geometric.data import Data

from graphllm.core.errors import UserError
from graphllm.data.graphs import as_shown, keeps_names
from graphllm.encoders.parts.base import Part
from graphllm.encoders.wording import Wording
from graphllm.hashing import seeded


class Naming(Part):
    """Subclass it and implement `names`."""

    @abstractmethod
    def names(self, graph: Data, wording: Wording) -> list[str]:
        """A name of its own for each node of the whole graph, the same at every call."""

    def names_in_prompt(self, graph: Data, wording: Wording) -> list[str]:
        """As `names`, unless the question refers to the graph's own."""
        graph = as_shown(graph)
        return list(graph.node_names) if keeps_names(graph) else self.names(graph, wording)


class OwnNames(Naming):
    """The names that the graph came with."""

    def names(self, graph: Data, wording: Wording) -> list[str]:
        return list(graph.node_names)


class Integers(Naming):
    """0, 1, 2 and so on, unless the graph's own names are numbers already."""

    def names(self, graph: Data, wording: Wording) -> list[str]:
        if all(name.isdecimal() for name in graph.node_names):
            return list(graph.node_names)
        return [str(node) for node in range(graph.num_nodes)]


class People(Naming):
    """The wording's `people`, and after they run out the same with a number: Ross, Ross2."""

    def names(self, graph: Data, wording: Wording) -> list[str]:
        names = wording.entry("people")
        if not isinstance(names, list) or not names:
            raise UserError("prompt.people holds no names; write them as [Ann,Bob].")
        turns = (divmod(node, len(names)) for node in range(graph.num_nodes))
        people = [f"{names[index]}{turn + 1 if turn else ''}" for turn, index in turns]
        if len(set(people)) < len(people):
            raise UserError("prompt.people gives two nodes one name; list each name once.")
        return people


class Letters(Naming):
    """A to Z, then AA, AB and so on."""

    def names(self, graph: Data, wording: Wording) -> list[str]:
        words = (word for length in count(1) for word in product(ascii_uppercase, repeat=length))
        return ["".join(word) for word in islice(words, graph.num_nodes)]


class Hashes(Naming):
    """Eight random hex digits. The first is a letter, so that no name reads as a number."""

    def names(self, graph: Data, wording: Wording) -> list[str]:
        drawn = seeded("hashes").sample(range(0xA0000000, 0x100000000), graph.num_nodes)
        return [f"{number:x}" for number in drawn]


NAMINGS: dict[str, Naming] = {
    "own": OwnNames(),
    "integers": Integers(),
    "people": People(),
    "letters": Letters(),
    "hashes": Hashes(),
}
