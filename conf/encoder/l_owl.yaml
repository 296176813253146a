# Adjacency lists and WL labels.
l_owl:
  _target_: graphllm.encoders.structure.StructureEncoder
  nodes: own
  edges: adjacency
  labels: true
  palette: null
  hops: ${hops}
