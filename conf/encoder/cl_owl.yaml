# Adjacency lists, and for each node a number and a colour word that sum up its surroundings, by
# Weisfeiler-Leman (WL) refinement.
cl_owl:
  _target_: graphllm.encoders.structure.StructureEncoder
  nodes: own
  edges: adjacency
  labels: true
  palette: ${palette}
  hops: ${hops}
