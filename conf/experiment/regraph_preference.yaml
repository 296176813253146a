# @package _global_
# Which format does the model choose, given GraphML? (ReGraph, Figure 4)
defaults:
  - override /data: trees
  - override /task: preference
  - override /encoder: graphml
  - override /baseline: []
  - override /prompt: regraph

name: regraph_preference
