# As few words as will do: no system message, no markers and no call to reason.
defaults:
  - default
  - _self_

name: terse

system: null

tasks:
  node_class: "Class of the target node? Neighbors tend to share a class. Classes: {options}."
  graph_class: "Class of the graph? Classes: {options}."
  link: Does an edge join the target nodes? If so, it is hidden below. Half of such pairs have one.
  cycle: Is the target node on a cycle? Edges are undirected.
  reachability: Does a path join the target nodes? Edges are undirected.
  shortest_path: Fewest edges on a path between the target nodes? Edges are undirected. No path is inf.
  max_flow: Maximum flow between the target nodes? Edges are undirected, with capacity 1.
  triangle_count: How many triangles? Edges are undirected.
  triangle_member: Do the three target nodes form a triangle? Edges are undirected.
  node_count: How many nodes?
  edge_count: How many edges?
  node_degree: Degree of the target node, in plus out?
  preorder: Preorder of the tree? Children go in written order.
  postorder: Postorder of the tree? Children go in written order.
  level_order: Level order of the tree? Children go in written order.
  reformulate: Convert the graph to another format.
  preference: |-
    Convert the graph to any one of these formats.
    ASCII tree:
    a
    ├── b
    └── c
    Edge list:
    (a,b)
    (a,c)
    Adjacency list:
    a: [b,c]
    b: []
    c: []
  has_cycle: Any cycle? No edge may repeat. Follow any direction; two opposite edges are a cycle.
  edge_exists: Is there an edge between the target nodes? If directed, from the first to the second.
  bipartite: Is the graph bipartite? A side may be empty. Ignore direction.
  components: How many connected components? Isolated nodes count. Ignore direction.
  diameter: Diameter, in edges? Skip unconnected pairs; no edges is 0. Ignore direction.
  clustering: >-
    Local clustering coefficient of the target node, as a decimal within 0.01? Under two neighbors
    is 0. Ignore direction.
  distance: >-
    Least total weight of a path from the first target node to the second, exactly? Follow any
    direction. No path is inf.
  flow: >-
    Maximum flow from the first target node to the second, exactly? Weights are capacities. Follow
    any direction. No flow is 0.
  neighbors: Neighbors of the target node? If directed, only out-neighbors. Any order, or none.
  predecessors: Nodes with an edge to the target node? Undirected edges count. Any order, or none.
  common_neighbors: Common neighbors of the target nodes? Ignore direction. Any order, or none.
  nodes_at_depth: >-
    Nodes whose distance in edges from the target node is exactly the given depth? Follow any
    direction. Any order, or none.
  bridges: All bridges, as node pairs? Ignore direction; opposite edges are one. Any order, or none.
  route: >-
    Nodes of any shortest path from the first target node to the second, ends included, none twice?
    Length is total weight, or edges if unweighted. Follow any direction. No path is impossible.
  bfs_order: >-
    Any breadth-first order from the target node? Start with it; each reached node once. Follow any
    direction.
  dfs_order: >-
    Any depth-first preorder from the target node? Start with it; each reached node once. Follow
    any direction.
  topological_order: Any topological order of all nodes?
  spanning_tree: >-
    Edges of any minimum spanning forest, as node pairs? Unweighted edges weigh 1. Ignore
    direction; of two edges between the same nodes, the lighter counts.
  matching: Edges of any maximum matching, as node pairs? Ignore direction.
  coloring: Any proper coloring of all nodes with the fewest colors, as whole numbers? Ignore direction.
  hamilton_path: >-
    Any Hamiltonian path, from any start, with no return? Follow any direction. No such path is
    impossible.
  tsp: >-
    Nodes of any lightest round trip along edges through every node once, from any start? Follow
    any direction. No such trip is impossible.
  max_clique: Nodes of any maximum clique? Ignore direction.
  vertex_cover: Nodes of any minimum vertex cover? Ignore direction.
  relation_chain: >-
    End nodes of walks from the target node along the «RELATIONS» in turn? Follow direction. Any
    order.
  relation_count: >-
    Number of nodes that a «RELATION» edge leads to from the target node?
  relation_intersection: >-
    Nodes reached both from the first target by the «FIRST_RELATIONS» and from the second by the
    «SECOND_RELATIONS», each in turn? Follow direction. Any order.
  free_boolean: &free Answer the «QUESTION» below.
  free_node: *free
  free_node_set: *free
  free_nodes: *free
  free_number: *free
  free_text: *free
  free_choice: Answer the «QUESTION» below with one of the «OPTIONS».
  free_decimal: Answer the «QUESTION» below, within 0.01.

instruction:
  generate: "End with: {form}"
  score: "Reply: {form}"

answer:
  lead: "Answer: "
  boolean: {form: "Answer: Yes/No"}
  number: {form: "Answer: number"}
  nodes: {form: "Answer: node, node, ..."}
  option: {form: "Answer: class", lead: "Answer: "}

hops: Only {hops}-hop neighbors of the target are shown.

target:
  node: "Target node: {nodes}"
  pair: "Target nodes: {nodes}"
  triple: "Target nodes: {nodes}"

tuples:
  legend: (u, v) is an edge.
  block: "Nodes: {nodes}\nEdges: {edges}"
  directed:
    block: "Nodes: {nodes}\nDirected edges: {edges}"
arrows:
  legend: One edge a line.
  block: "Nodes: {nodes}\n{edges}"
  directed:
    block: "Nodes: {nodes}\n{edges}"
adjacency:
  legend: "Lines are node: neighbors."
  block: "Graph:\n{lines}"
  directed:
    block: "Directed graph:\n{lines}"
incident:
  legend: One node a line.
  block: "Nodes: {nodes}\n{lines}"
  line: "{node} links to {neighbors}."
  isolated: "{node} has no links."
  directed:
    block: "Nodes: {nodes}\n{lines}"
    line: "{node} points to {neighbors}."
    isolated: "{node} points nowhere."
matrix:
  legend: Adjacency matrix.
  block: "Nodes: {nodes}\n{lines}"
  directed:
    block: "Nodes: {nodes}\n{lines}"
json:
  legend: "[u, v] is an edge."

labels:
  legend: Close WL ranks mean similar neighborhoods.
  block: "WL ranks: {items}"
  item: "{node}={value}"
colors:
  legend: Similar colors mean similar neighborhoods.
  block: "Colors: {items}"
  item: "{node}={value}"
degrees:
  legend: Degrees are given.
  block: "Degrees: {items}"
  item: "{node}={value}"
communities:
  legend: Communities are dense groups.
  block: "Communities: {items}"
  item: "{node}={value}"
classes:
  legend: Known classes are given.
  block: "Classes:\n{items}"
  item: "{node}: {value}"
