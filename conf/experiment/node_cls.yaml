# @package _global_
# Node classification on sampled subgraphs (CL-OWL, Table 7).
defaults:
  - override /task: node_class
  - override /encoder: [tlg_a, tlg_f, no_wl, l_owl, c_owl, cl_owl]
  - override /baseline: [majority, neighbor_vote]

name: node_cls
