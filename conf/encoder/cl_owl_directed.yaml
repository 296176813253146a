# As cl_owl, and it shows the direction of a directed graph.
cl_owl_directed:
  _target_: graphllm.encoders.composed.ComposedEncoder
  layout: adjacency
  order: given
  nodes: own
  annotations: [wl_labels, wl_colors]
  palette: ${palette}
  seed: 0
  hops: ${hops}
