# Adjacency lists, WL labels and colours.
cl_owl:
  _target_: graphllm.encoders.structure.StructureEncoder
  nodes: own
  edges: adjacency
  labels: true
  palette: ${palette}
  hops: ${hops}
