# Adjacency lists and colours.
c_owl:
  _target_: graphllm.encoders.structure.StructureEncoder
  nodes: own
  edges: adjacency
  labels: false
  palette: ${palette}
  hops: ${hops}
