"""What a task may need to see of a graph, beyond which nodes are linked."""

from typing import Literal

# "order" is that of each node's edges, such as a tree's children from left to right.
Aspect = Literal["direction", "order", "weights"]
