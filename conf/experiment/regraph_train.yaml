# @package _global_
# Train a model to rewrite a graph before it answers (ReGraph, section 3).
defaults:
  - override /data: trees
  - override /task: [node_count, edge_count, node_degree, preorder, postorder, level_order]
  - override /encoder: [edge_list, adjacency_list, ascii_tree]
  - override /baseline: []
  - override /prompt: regraph
  - override /train: cpu

command: train
name: regraph_train
data:
  split: train
