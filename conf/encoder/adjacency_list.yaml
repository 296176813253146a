# The graph as an adjacency list: a line for each node, with the nodes that it points to.
adjacency_list:
  _target_: graphllm.encoders.composed.ComposedEncoder
  layout: adjacency_list
  order: given
  nodes: own
  annotations: []
  palette: null
  direction: written
  quotes: in_graph
  seed: 0
  hops: ${hops}
