# Nodes with people's names, and each edge as (u, v): after Talk like a Graph's friendship encoding.
tlg_f:
  _target_: graphllm.encoders.composed.ComposedEncoder
  layout: tuples
  order: given
  nodes: people
  annotations: []
  palette: null
  direction: dropped
  quotes: separators
  seed: 0
  hops: ${hops}
