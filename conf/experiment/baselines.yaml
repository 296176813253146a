# @package _global_
# Prompts against GraphText, LLaGA and OFA, on the same Cora samples (CL-OWL, Table 14).
defaults:
  - override /data: cora
  - override /task: node_class
  - override /encoder: [tlg_a, l_owl, c_owl, cl_owl]
  - override /baseline: [graphtext, llaga, ofa, gcn, label_propagation, majority, neighbor_vote]

name: baselines
