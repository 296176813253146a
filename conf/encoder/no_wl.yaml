# Plain adjacency lists. It is the control that shows what labels or colours add to them.
no_wl:
  _target_: graphllm.encoders.structure.StructureEncoder
  nodes: own
  edges: adjacency
  labels: false
  palette: null
  hops: ${hops}
