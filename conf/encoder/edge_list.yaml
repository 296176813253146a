# The graph as an edge list, with one edge to a line: (1,7).
edge_list:
  _target_: graphllm.encoders.composed.ComposedEncoder
  layout: edge_list
  order: given
  nodes: own
  annotations: []
  palette: null
  direction: written
  quotes: in_graph
  seed: 0
  hops: ${hops}
