# Numbered nodes, and each edge as (u, v): the adjacency encoding of Talk like a Graph.
tlg_a:
  _target_: graphllm.encoders.composed.ComposedEncoder
  layout: tuples
  order: given
  nodes: integers
  annotations: []
  palette: null
  direction: dropped
  quotes: separators
  seed: 0
  hops: ${hops}
