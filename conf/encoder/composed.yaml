# The graph in a chosen layout, order and naming, with any annotations of its nodes.
composed:
  _target_: graphllm.encoders.composed.ComposedEncoder
  layout: adjacency
  order: given
  nodes: own
  annotations: []
  palette: ${palette}
  direction: explained
  quotes: syntax
  seed: 0
  hops: ${hops}
