# Any layout, order, naming and annotations; docs/encoders.md lists them.
composed:
  _target_: graphllm.encoders.composed.ComposedEncoder
  layout: adjacency
  order: given
  nodes: own
  annotations: []
  palette: ${palette}
  seed: 0
  hops: ${hops}
