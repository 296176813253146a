# @package _global_
# Text, retrieval, tools and code on the same questions, from 20 to 200,000 nodes.
defaults:
  - override /data: scaling
  - override /task: [neighbors, common_neighbors, nodes_at_depth, shortest_path]
  - override /encoder: composed
  - override /solver: [retrieve, tools, code]
  - override /baseline: []

name: scaling
breakdown: [size]
task:
  nodes_at_depth:
    depth: 2
report:
  metric: solved
