# @package _global_
# Algorithmic questions on ER and BA graphs (CL-OWL, Tables 2, 17 and 18).
defaults:
  - override /data: synthetic
  - override /task: [cycle, max_flow, shortest_path, triangle_count]
  - override /encoder: [tlg_a, tlg_f, no_wl, l_owl, c_owl, cl_owl]
  - override /baseline: majority

name: graph_reasoning
breakdown: [family]
