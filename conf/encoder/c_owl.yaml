# Adjacency lists, and a colour word for each node. Nodes with similar surroundings, by
# Weisfeiler-Leman (WL) refinement, get similar colours.
c_owl:
  _target_: graphllm.encoders.composed.ComposedEncoder
  layout: adjacency
  order: given
  nodes: own
  annotations: [wl_colors]
  palette: ${palette}
  direction: dropped
  quotes: separators
  seed: 0
  hops: ${hops}
