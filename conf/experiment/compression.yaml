# @package _global_
# Can labels from the whole sample stand in for the part that is not shown? (CL-OWL, Table 3)
defaults:
  - override /data: cora
  - override /task: node_class
  - override /encoder: [tlg_a, no_wl, l_owl, c_owl, cl_owl]
  - override /baseline: [majority, neighbor_vote]

name: compression
data:
  sizes: [50]
  per_size: 20
hops: 1
arms:
  tlg_a_2hop: {encoder: tlg_a, hops: 2}
  tlg_a_3hop: {encoder: tlg_a, hops: 3}
