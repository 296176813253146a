# A sentence for each node that names its neighbours: the incident encoding of Talk like a Graph.
incident:
  _target_: graphllm.encoders.composed.ComposedEncoder
  layout: incident
  order: given
  nodes: integers
  annotations: []
  palette: null
  direction: dropped
  quotes: separators
  seed: 0
  hops: ${hops}
