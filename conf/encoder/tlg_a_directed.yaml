# As tlg_a, and it shows the direction of a directed graph.
tlg_a_directed:
  _target_: graphllm.encoders.composed.ComposedEncoder
  layout: tuples
  order: given
  nodes: integers
  annotations: []
  palette: null
  seed: 0
  hops: ${hops}
