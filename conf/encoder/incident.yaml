# A sentence for each node that names its neighbours: the incident encoding of Talk like a Graph.
incident:
  _target_: graphllm.encoders.structure.StructureEncoder
  nodes: integers
  edges: incident
  labels: false
  palette: null
  hops: ${hops}
