# An engineered prompt: a role, Markdown headings, and a call to check the work.
defaults:
  - default
  - _self_

name: expert

system: >-
  You are a world-class expert in graph algorithms and network analysis. You are careful, and you
  rely only on the data that you are given.

tasks:
  node_class: >-
    Your task is node classification in an undirected graph. Connected nodes usually have the same
    label. Choose the target node's label from this list: {options}.
  graph_class: "Your task is graph classification. Choose the whole graph's label from this list: {options}."
  link: >-
    Your task is link prediction. Tell whether the two target nodes are connected by an edge. Such an
    edge has been masked in the data, and 50% of the pairs have one.
  cycle: Your task is cycle detection. Tell whether the target node is part of a cycle in the undirected graph.
  reachability: >-
    Your task is a connectivity check. Tell whether one target node can be reached from the other in
    the undirected graph.
  shortest_path: >-
    Your task is to compute the hop count of the shortest path between the target nodes in the
    undirected graph. Output inf if they are not connected.
  max_flow: >-
    Your task is to compute the max flow between the target nodes. The graph is undirected, and all
    capacities are 1.
  triangle_count: Your task is triangle counting. Output the number of triangles in the undirected graph.
  triangle_member: >-
    Your task is to tell whether the three target nodes make up a triangle in the undirected graph.
  node_count: Your task is to output the total number of nodes.
  edge_count: Your task is to output the total number of edges.
  node_degree: Your task is to output the target node's degree, including incoming and outgoing edges.
  preorder: Your task is a preorder traversal of the tree. Visit children in the order of the data.
  postorder: Your task is a postorder traversal of the tree. Visit children in the order of the data.
  level_order: Your task is a level-order traversal of the tree. Visit children in the order of the data.
  reformulate: Your task is to serialize the graph in a different format.
  preference: |-
    Your task is to serialize the graph in the one of these formats that you find best.
    1. ASCII tree:
    a
    ├── b
    └── c
    2. Edge list:
    (a,b)
    (a,c)
    3. Adjacency list:
    a: [b,c]
    b: []
    c: []
  has_cycle: >-
    Your task is cycle detection. Tell whether any path returns to its start without reusing an edge.
    Respect edge directions, if any; a pair of opposite edges is then a cycle.
  edge_exists: >-
    Your task is to tell whether the two target nodes are directly connected. In a directed graph,
    only an edge from the first to the second counts.
  bipartite: >-
    Your task is to tell whether the graph is bipartite, that is, 2-colorable. One side may be empty.
    Treat edges as undirected.
  components: >-
    Your task is to output the number of connected components, including isolated nodes. Treat edges
    as undirected.
  diameter: >-
    Your task is to compute the diameter: the largest hop count of a shortest path, over connected
    pairs only. Output 0 if there is no edge. Treat edges as undirected.
  clustering: >-
    Your task is to compute the target node's local clustering coefficient, as a decimal accurate to
    0.01. Output 0 if it has fewer than two neighbors. Treat edges as undirected.
  distance: >-
    Your task is to compute the exact weighted shortest-path distance from the first target node to
    the second. Respect edge directions, if any. Output inf if it is unreachable.
  flow: >-
    Your task is to compute the exact max flow from the first target node (the source) to the second
    (the sink). Weights are capacities. Respect edge directions, if any. Output 0 if nothing flows.
  neighbors: >-
    Your task is to output all neighbors of the target node, in any order; in a directed graph, only
    its successors. Output none if there are none.
  predecessors: >-
    Your task is to output all nodes with an edge into the target node, in any order. An undirected
    edge counts both ways. Output none if there are none.
  common_neighbors: >-
    Your task is to output all nodes adjacent to both target nodes, in any order. Treat edges as
    undirected. Output none if there are none.
  nodes_at_depth: >-
    Your task is to run a BFS from the target node, and output the nodes of the layer at the given
    depth, in any order. Respect edge directions, if any. Output none if the layer is empty.
  bridges: >-
    Your task is to output all bridges (cut edges) as node pairs, in any order. Treat edges as
    undirected, and merge opposite ones. Output none if there are none.
  route: >-
    Your task is to output any shortest path from the first target node to the second, as its nodes
    in order, with both endpoints and no repeats. Minimize total weight, or hops if there are no
    weights. Respect edge directions, if any. Output impossible if there is no path.
  bfs_order: >-
    Your task is to run a BFS from the target node, and output each visited node once, in order and
    starting with it. Respect edge directions, if any. You may expand neighbors in any order.
  dfs_order: >-
    Your task is to run a DFS from the target node, and output each visited node once, in preorder
    and starting with it. Respect edge directions, if any. You may expand neighbors in any order.
  topological_order: >-
    Your task is a topological sort of the DAG. Output every node once, in any valid order.
  spanning_tree: >-
    Your task is to output any minimum spanning tree, or forest if the graph is disconnected, as node
    pairs. Missing weights are 1. Treat edges as undirected, and keep the lighter of parallel edges.
  matching: >-
    Your task is to output any maximum-cardinality matching, as node pairs. Treat edges as undirected.
  coloring: >-
    Your task is graph coloring. Give every node a whole number as its color, so that adjacent nodes
    differ and the number of colors is minimal. Treat edges as undirected. Any optimum is accepted.
  hamilton_path: >-
    Your task is to output any Hamiltonian path: all nodes once each, from any start, with no return.
    Respect edge directions, if any. Output impossible if there is none.
  tsp: >-
    Your task is the TSP. Output any minimum-weight tour along existing edges, as all nodes once each
    from any start, which may be repeated at the end. Respect edge directions, if any. Output
    impossible if there is no tour.
  max_clique: Your task is to output the nodes of any largest clique. Treat edges as undirected.
  vertex_cover: Your task is to output the nodes of any smallest vertex cover. Treat edges as undirected.
  relation_chain: >-
    Your task is to traverse the «RELATIONS» in order from the target node, respecting edge
    direction, and to output all nodes where the traversal can end, in any order.
  relation_count: >-
    Your task is to count the distinct nodes that the target node points to by the «RELATION».
  relation_intersection: >-
    Your task is to traverse the «FIRST_RELATIONS» in order from the first target node and the
    «SECOND_RELATIONS» from the second, respecting edge direction, and to output all nodes where
    both traversals can end, in any order.
  free_boolean: &free Your task is given as the «QUESTION» after the data.
  free_node: *free
  free_node_set: *free
  free_nodes: *free
  free_number: *free
  free_text: *free
  free_choice: Your task is given as the «QUESTION» after the data. Pick one of the «OPTIONS».
  free_decimal: Your task is given as the «QUESTION» after the data. Be accurate to 0.01.

instruction:
  generate: >-
    First reconstruct the graph, then solve the task step by step, and double-check your work. Your
    last line MUST have this format: {form}
  score: "Your reply MUST be one line in this format: {form}"

answer:
  lead: "Final answer: "
  boolean: {form: "Final answer: Yes/No"}
  number: {form: "Final answer: number"}
  nodes: {form: "Final answer: node, node, ..."}
  option: {form: "Final answer: label", lead: "Final answer: "}

hops: "Note: the data is the target's {hops}-hop neighborhood, but the task refers to the full graph."

target:
  node: "## Target node\n{nodes}"
  pair: "## Target nodes\n{nodes}"
  triple: "## Target nodes\n{nodes}"

ignore_direction: "Note: treat edges as undirected in this task."

tuples:
  legend: The Graph section has a node list and an edge list, in which (u, v) connects u and v.
  block: "## Graph\n- Node list: {nodes}\n- Edge list: {edges}"
  directed:
    block: "## Graph (directed)\n- Node list: {nodes}\n- Edge list: {edges}"
arrows:
  legend: The Graph section has a node list, and then one edge per line.
  block: "## Graph\nNode list: {nodes}\n{edges}"
  directed:
    block: "## Graph (directed)\nNode list: {nodes}\n{edges}"
adjacency:
  legend: The Graph section is an adjacency list.
  block: "## Graph\n{lines}"
  line: "- {node}: [{neighbors}]"
  isolated: "- {node}: []"
  directed:
    block: "## Graph (directed)\n{lines}"
    line: "- {node}: [{neighbors}]"
    isolated: "- {node}: []"
incident:
  legend: The Graph section has a node list, and then each node's connections.
  block: "## Graph\nNode list: {nodes}\n{lines}"
  line: "- Node {node} is connected to nodes {neighbors}."
  isolated: "- Node {node} is not connected to any node."
  directed:
    block: "## Graph (directed)\nNode list: {nodes}\n{lines}"
    line: "- Node {node} points to nodes {neighbors}."
    isolated: "- Node {node} does not point to any node."
matrix:
  legend: The Graph section is an adjacency matrix, with one row per line.
  block: "## Graph\nRow and column order: {nodes}\n{lines}"
  directed:
    block: "## Graph (directed)\nRow and column order: {nodes}\n{lines}"
json:
  legend: The data is a JSON object, in which [u, v] connects u and v.

labels:
  legend: "Hint: nodes with close Weisfeiler-Leman (WL) labels have similar neighborhoods."
  block: "## WL labels\n{items}"
  item: "{node}: {value}"
colors:
  legend: "Hint: nodes with similar colors play similar structural roles."
  block: "## Colors\n{items}"
  item: "{node}: {value}"
degrees:
  legend: "Hint: each node's degree has been precomputed."
  block: "## Degrees\n{items}"
  item: "{node}: {value}"
communities:
  legend: "Hint: nodes in one community are densely connected."
  block: "## Communities\n{items}"
  item: "{node}: {value}"
classes:
  legend: Use the known labels as evidence.
  block: "## Known labels\n{items}"
  item: "- Node {node}: {value}"
