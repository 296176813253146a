# The control for the OWL encoders: their adjacency lists, with no labels or colours.
no_wl:
  _target_: graphllm.encoders.structure.StructureEncoder
  nodes: own
  edges: adjacency
  labels: false
  palette: null
  hops: ${hops}
