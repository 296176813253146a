# A textbook's exercise: set notation, and the answer in a box, as mathematical benchmarks ask.
defaults:
  - default
  - _self_

name: formal

system: Solve the following exercise in graph theory. G = (V, E) is a graph.

tasks:
  node_class: >-
    Let c assign a class to each vertex of the undirected graph G, where c(u) = c(v) for most edges
    (u, v). Determine c(t) for the target vertex t. The range of c is: {options}.
  graph_class: "G belongs to exactly one of the following classes: {options}. Determine which."
  link: >-
    Let s and t be the target vertices. The edge (s, t), if it exists, has been removed from G; it
    exists with probability 1/2. Decide whether it exists.
  cycle: Let G be undirected. Decide whether some cycle of G contains the target vertex.
  reachability: Let G be undirected. Decide whether the target vertices lie in the same component.
  shortest_path: >-
    Let G be undirected. Determine d(s, t), the least number of edges on a path between the target
    vertices s and t. Write inf if there is no such path.
  max_flow: >-
    Let G be undirected, with capacity 1 on every edge. Determine the value of a maximum flow
    between the target vertices.
  triangle_count: Let G be undirected. Determine the number of its complete subgraphs on 3 vertices.
  triangle_member: Let G be undirected. Decide whether the three target vertices are pairwise adjacent.
  node_count: Determine |V|, the number of vertices.
  edge_count: Determine |E|, the number of edges.
  node_degree: Determine deg(t), the number of edges that enter or leave the target vertex t.
  preorder: G is a rooted tree whose children are ordered as written. State its preorder traversal.
  postorder: G is a rooted tree whose children are ordered as written. State its postorder traversal.
  level_order: G is a rooted tree whose children are ordered as written. State its level-order traversal.
  reformulate: Give an equivalent representation of G in another format.
  preference: |-
    Give an equivalent representation of G in one of the following formats, of your choice.
    (i) An ASCII tree:
    a
    ├── b
    └── c
    (ii) An edge list:
    (a,b)
    (a,c)
    (iii) An adjacency list:
    a: [b,c]
    b: []
    c: []
  has_cycle: >-
    Decide whether G contains a closed walk of positive length with no repeated edge. If G is
    directed, the walk respects directions, and two opposite edges form such a walk.
  edge_exists: >-
    Let s and t be the target vertices, in this order. Decide whether (s, t) is in E; if G is
    directed, as an edge from s to t.
  bipartite: >-
    Decide whether V is the union of two independent sets, either of which may be empty. Directions
    are disregarded.
  components: >-
    Determine the number of connected components of G, isolated vertices included. Directions are
    disregarded.
  diameter: >-
    Let d(u, v) be the least number of edges on a path between u and v. Determine the largest finite
    d(u, v), which is 0 if E is empty. Directions are disregarded.
  clustering: >-
    Let the target vertex have k neighbors, with m edges among them. Determine 2m / (k (k - 1)), or
    0 if k < 2, as a decimal with an error of at most 0.01. Directions are disregarded.
  distance: >-
    Let s and t be the target vertices, in this order. Determine exactly the minimum total weight of
    a path from s to t that respects any directions. Write inf if there is no such path.
  flow: >-
    Let s and t be the target vertices, in this order, and let the weights be capacities. Determine
    exactly the value of a maximum flow from s to t, which may be 0. An undirected edge admits flow
    in either direction, and a directed edge in its own.
  neighbors: >-
    Determine the set of all v such that an edge leads from the target vertex to v, where an
    undirected edge leads both ways. Write none for the empty set.
  predecessors: >-
    Determine the set of all u such that an edge leads from u to the target vertex, where an
    undirected edge leads both ways. Write none for the empty set.
  common_neighbors: >-
    Determine the intersection of the neighborhoods of the two target vertices. Directions are
    disregarded. Write none for the empty set.
  nodes_at_depth: >-
    Let d(v) be the least number of edges on a path from the target vertex to v that respects any
    directions. Determine the set of all v whose d(v) equals the given depth. Write none for the
    empty set.
  bridges: >-
    Determine the set of all edges whose deletion increases the number of components, as pairs of
    vertices. Directions are disregarded, and opposite edges are identified. Write none for the
    empty set.
  route: >-
    Let s and t be the target vertices, in this order. State the vertices, s and t included, of any
    simple path from s to t that respects any directions and has minimum total weight, where an edge
    with no weight has weight 1. Write impossible if there is no path.
  bfs_order: >-
    State an order in which breadth-first search from the target vertex may discover the vertices
    that it reaches, the target vertex first. The search respects any directions, and may scan
    neighbors in any order.
  dfs_order: >-
    State an order in which depth-first search from the target vertex may discover the vertices that
    it reaches, the target vertex first. The search respects any directions, and may scan neighbors
    in any order.
  topological_order: >-
    G is directed and acyclic. State any permutation of V in which u precedes v for every edge from
    u to v.
  spanning_tree: >-
    State the edges, as pairs of vertices, of any maximal acyclic subgraph of G with minimum total
    weight, where an edge with no weight has weight 1. Directions are disregarded, and of parallel
    edges the lighter is taken.
  matching: >-
    State any set of pairwise disjoint edges of maximum cardinality, as pairs of vertices. Directions
    are disregarded.
  coloring: >-
    State any map from V to the whole numbers that gives adjacent vertices different colors, and has
    the smallest possible range. Directions are disregarded.
  hamilton_path: >-
    State any permutation of V in which an edge leads from each vertex to its successor, where an
    undirected edge leads both ways. Write impossible if there is none.
  tsp: >-
    State the vertices, in order and from any start, of any Hamiltonian cycle of G with minimum total
    weight that respects any directions. The start may be repeated at the end. Write impossible if
    there is no Hamiltonian cycle.
  max_clique: >-
    State any set of pairwise adjacent vertices of maximum cardinality. Directions are disregarded.
  vertex_cover: >-
    State any set of vertices of minimum cardinality that contains an end of every edge. Directions
    are disregarded.
  relation_chain: >-
    Determine the set of all v at which a directed walk from the target vertex ends whose edges
    carry the «RELATIONS» in that order.
  relation_count: >-
    Determine the number of vertices v such that an edge with the «RELATION» leads from the target
    vertex to v.
  relation_intersection: >-
    Let A be the set of ends of the directed walks from the first target vertex whose edges carry
    the «FIRST_RELATIONS» in that order, and B the like set for the second and the
    «SECOND_RELATIONS». Determine the intersection of A and B.
  free_boolean: &free Resolve the «QUESTION» that is stated after the definition of G.
  free_node: *free
  free_node_set: *free
  free_nodes: *free
  free_number: *free
  free_text: *free
  free_choice: Resolve the «QUESTION» that is stated after the definition of G, with one of its «OPTIONS».
  free_decimal: Resolve the «QUESTION» that is stated after the definition of G, to within 0.01.

instruction:
  generate: "Justify each step, and state the result last, as {form}"
  score: "State the result as {form}"

answer:
  lead: '\boxed{{'
  end: "}}"
  boolean: {form: '\boxed{{Yes/No}}'}
  number: {form: '\boxed{{number}}'}
  nodes: {form: '\boxed{{vertex, vertex, ...}}'}
  option: {form: '\boxed{{class}}', lead: '\boxed{{'}

hops: >-
  Only the subgraph induced by the vertices within distance {hops} of the target is given; the
  exercise concerns all of G.

target:
  node: Let the target vertex be {nodes}.
  pair: Let the target vertices be {nodes}.
  triple: Let the target vertices be {nodes}.

ignore_direction: In this exercise, directions are disregarded.

tuples:
  legend: G is defined by its vertex set V and its edge set E.
  block: "V = {{{nodes}}}\nE = {{{edges}}}"
  between: ", "
  directed:
    block: "G is directed.\nV = {{{nodes}}}\nE = {{{edges}}}"
arrows:
  legend: G is defined by its vertex set V, followed by its edges as arrows.
  block: "V = {{{nodes}}}\n{edges}"
  directed:
    block: "G is directed.\nV = {{{nodes}}}\n{edges}"
adjacency:
  legend: G is defined by the neighborhood N(v) of each vertex v.
  direction: "G is directed: N(v) holds only the vertices to which an edge leads from v."
  block: "{lines}"
  line: "N({node}) = {{{neighbors}}}"
  isolated: "N({node}) = {{}}"
  directed:
    block: "G is directed.\n{lines}"
    line: "N({node}) = {{{neighbors}}}"
    isolated: "N({node}) = {{}}"
incident:
  legend: G is defined by its vertex set V and its adjacency relation.
  direction: "G is directed: each edge leads from a vertex to one of its successors."
  block: "V = {{{nodes}}}\n{lines}"
  line: Vertex {node} is adjacent to {neighbors}.
  isolated: Vertex {node} is isolated.
  directed:
    block: "G is directed.\nV = {{{nodes}}}\n{lines}"
    line: Vertex {node} has the successors {neighbors}.
    isolated: Vertex {node} has no successor.
matrix:
  legend: G is defined by its adjacency matrix A, whose entry in row u and column v describes (u, v).
  block: "A is indexed by {nodes}.\n{lines}"
  directed:
    block: "G is directed. A is indexed by {nodes}.\n{lines}"
json:
  legend: G is defined in JSON, where [u, v] denotes an edge.

labels:
  legend: r(v) is the Weisfeiler-Leman rank of v; vertices of close rank have similar neighborhoods.
  block: "{items}"
  item: r({node}) = {value}
colors:
  legend: h(v) is the hue of v; vertices of similar hue have similar neighborhoods.
  block: "{items}"
  item: h({node}) = {value}
degrees:
  legend: deg(v) is the degree of v.
  block: "{items}"
  item: deg({node}) = {value}
communities:
  legend: p partitions V into densely connected parts.
  block: "{items}"
  item: p({node}) = {value}
classes:
  legend: Some values of c are given.
  block: "{items}"
  item: c({node}) = {value}
