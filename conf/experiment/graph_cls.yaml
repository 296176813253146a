# @package _global_
# Classification of whole graphs, with their node and edge types.
defaults:
  - override /data: tu
  - override /task: graph_class
  - override /encoder: [tlg_a, cl_owl]
  - override /baseline: [majority, wl_linear]

name: graph_cls
