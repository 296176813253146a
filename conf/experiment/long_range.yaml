# @package _global_
# Pairs that lie far apart in large sparse graphs (CL-OWL, Tables 11 to 13).
defaults:
  - override /data: sparse
  - override /task: [max_flow, shortest_path]
  - override /encoder: [tlg_a, no_wl, l_owl, c_owl, cl_owl]
  - override /baseline: majority

name: long_range
min_distance: 10
connected: true
breakdown: [distance, size]
distance_bins: [10, 16, 26, 41]
