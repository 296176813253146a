# Adjacency lists, and for each node a number that sums up its surroundings: its label in
# Weisfeiler-Leman (WL) refinement.
l_owl:
  _target_: graphllm.encoders.composed.ComposedEncoder
  layout: adjacency
  order: given
  nodes: own
  annotations: [wl_labels]
  palette: null
  direction: dropped
  quotes: separators
  seed: 0
  hops: ${hops}
