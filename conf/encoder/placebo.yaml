# The control for c_owl: its colours, shuffled among the nodes.
placebo:
  _target_: graphllm.encoders.structure.StructureEncoder
  nodes: own
  edges: adjacency
  labels: false
  palette: ${palette}
  shuffle: true
  hops: ${hops}
