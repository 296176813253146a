# @package _global_
# Six questions about trees, in three formats (ReGraph, Figure 3).
defaults:
  - override /data: trees
  - override /task: [node_count, edge_count, node_degree, preorder, postorder, level_order]
  - override /encoder: [edge_list, adjacency_list, ascii_tree]
  - override /baseline: majority
  - override /prompt: regraph

name: regraph_qa
breakdown: [size]
