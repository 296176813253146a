# @package _global_
# Your own questions. Their lines decide the tasks, and these arms show direction and weights.
defaults:
  - override /data: questions
  - override /encoder: [tlg_a_directed, cl_owl_directed]
  - override /baseline: [majority, shortcut]

name: questions
