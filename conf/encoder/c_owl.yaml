# Adjacency lists, and a colour word for each node. Nodes with similar surroundings, by
# Weisfeiler-Leman (WL) refinement, get similar colours.
c_owl:
  _target_: graphllm.encoders.structure.StructureEncoder
  nodes: own
  edges: adjacency
  labels: false
  palette: ${palette}
  hops: ${hops}
