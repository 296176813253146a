# Adjacency lists, and for each node a number that sums up its surroundings: its label in
# Weisfeiler-Leman (WL) refinement.
l_owl:
  _target_: graphllm.encoders.structure.StructureEncoder
  nodes: own
  edges: adjacency
  labels: true
  palette: null
  hops: ${hops}
