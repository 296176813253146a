# Adjacency lists, and for each node a number and a colour word that sum up its surroundings, by
# Weisfeiler-Leman (WL) refinement.
cl_owl:
  _target_: graphllm.encoders.composed.ComposedEncoder
  layout: adjacency
  order: given
  nodes: own
  annotations: [wl_labels, wl_colors]
  palette: ${palette}
  direction: dropped
  quotes: separators
  seed: 0
  hops: ${hops}
