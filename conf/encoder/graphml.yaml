# The graph as GraphML, an XML format.
graphml:
  _target_: graphllm.encoders.composed.ComposedEncoder
  layout: graphml
  order: given
  nodes: own
  annotations: []
  palette: null
  direction: written
  quotes: in_graph
  seed: 0
  hops: ${hops}
