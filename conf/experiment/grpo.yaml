# @package _global_
# Train on any data, tasks and encoders, then judge the models on held-out graphs.
defaults:
  - override /data: small
  - override /task: route
  - override /encoder: cl_owl
  - override /baseline: []
  - override /train: small

command: train
name: grpo
data:
  split: train
train:
  judge: true
