# @package _global_
# Link prediction on samples around pairs of nodes.
defaults:
  - override /data: cora
  - override /task: link
  - override /encoder: [tlg_a, cl_owl]
  - override /baseline: [majority, common_neighbors, adamic_adar]

name: link_pred
