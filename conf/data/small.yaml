# Many small connected graphs, to train on. Half of them are trees.
defaults:
  - synthetic
  - _self_

name: small
families: [ba, tree]
sizes: [10]
per_size: 250
min_attachment: 2
