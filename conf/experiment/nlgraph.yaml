# @package _global_
# NLGraph's questions in its own words, against which the other encodings get their verdicts.
defaults:
  - override /data: nlgraph
  - override /encoder: [original, tlg_a_directed, cl_owl_directed]
  - override /baseline: [majority, shortcut]

name: nlgraph
