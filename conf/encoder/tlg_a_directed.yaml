# Numbered nodes, and each edge as (u, v), with its direction if it has one.
tlg_a_directed:
  _target_: graphllm.encoders.composed.ComposedEncoder
  layout: tuples
  order: given
  nodes: integers
  annotations: []
  palette: null
  direction: explained
  quotes: syntax
  seed: 0
  hops: ${hops}
