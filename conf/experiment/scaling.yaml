# @package _global_
# Text, retrieval, tools and code on the same questions, from 20 to 200,000 nodes.
defaults:
  - override /data: scaling
  - override /task: [node_degree, neighbors, common_neighbors, shortest_path]
  - override /encoder: composed
  - override /solver: [retrieve, tools, code]
  - override /baseline: []

name: scaling
breakdown: [size]
report:
  metric: solved
