# @package _global_
# Drawn questions about one graph of yours, of which the model sees a retrieved part.
defaults:
  - override /data: graph
  - override /task: neighbors
  - override /encoder: []
  - override /solver: retrieve
  - override /baseline: [majority, shortcut]

name: graph
