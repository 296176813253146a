# @package _global_
# Can the model rewrite a tree from each format into each other? (ReGraph, Figure 2)
defaults:
  - override /data: trees
  - override /task: reformulate
  - override /encoder: [edge_list, adjacency_list, ascii_tree]
  - override /baseline: []
  - override /prompt: regraph

name: regraph_reformulate
breakdown: [target]
