# @package _global_
# ReGraph on a laptop: a tiny model learns from scratch to rewrite a tree and then to answer.
defaults:
  - override /data: trees
  - override /task: topological_order
  - override /encoder: [edge_list, adjacency_list]
  - override /baseline: []
  - override /prompt: regraph
  - override /train: tiny

command: train
name: regraph_tiny
data:
  split: train
  sizes: [6]
  vary_size: false
  per_size: 3000
  train_share: 0.8
train:
  reward: regraph
  judge: true
  holdout:
    encoders: [shuffled_edges, shuffled_adjacency, ascii_tree]
    limit: 200

# The trained formats with their lines in another order. Training has them sorted by parent.
arms:
  shuffled_edges: {encoder: composed, layout: edge_list, order: random}
  shuffled_adjacency: {encoder: composed, layout: adjacency_list, order: random}
prompt:
  formats: # without these lines, which only those two arms would get, the order alone differs
    edge_list: {direction: ""}
    adjacency_list: {direction: ""}
