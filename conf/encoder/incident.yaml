# Talk like a Graph's incident encoding: a sentence for each node.
incident:
  _target_: graphllm.encoders.structure.StructureEncoder
  nodes: integers
  edges: incident
  labels: false
  palette: null
  hops: ${hops}
