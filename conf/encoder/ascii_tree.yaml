# A tree, drawn with box characters.
ascii_tree:
  _target_: graphllm.encoders.composed.ComposedEncoder
  layout: ascii_tree
  order: given
  nodes: own
  annotations: []
  palette: null
  direction: written
  quotes: in_graph
  seed: 0
  hops: ${hops}
