# @package _global_
# Every structural task, each on graphs that suit it.
defaults:
  - override /data: algorithms
  - override /task:
      - node_count
      - edge_count
      - node_degree
      - cycle
      - reachability
      - shortest_path
      - max_flow
      - triangle_count
      - triangle_member
      - preorder
      - postorder
      - level_order
      - has_cycle
      - edge_exists
      - bipartite
      - components
      - diameter
      - clustering
      - distance
      - flow
      - neighbors
      - predecessors
      - common_neighbors
      - nodes_at_depth
      - bridges
      - route
      - bfs_order
      - dfs_order
      - topological_order
      - spanning_tree
      - matching
      - coloring
      - hamilton_path
      - tsp
      - max_clique
      - vertex_cover
  - override /encoder: [tlg_a_directed, cl_owl_directed]
  - override /baseline: [majority, shortcut]

name: algorithms
balanced: true
