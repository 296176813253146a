# @package _global_
# Does an answer change when the nodes are renumbered and the edges reordered?
defaults:
  - override /task: node_class
  - override /encoder: [tlg_a, tlg_f, no_wl, l_owl, c_owl, cl_owl]
  - override /baseline: [majority, neighbor_vote]

name: invariance
variants: 2
repeats: 2
