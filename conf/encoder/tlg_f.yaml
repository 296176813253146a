# Nodes with people's names, and each edge as (u, v): after Talk like a Graph's friendship encoding.
tlg_f:
  _target_: graphllm.encoders.structure.StructureEncoder
  nodes: people
  edges: tuples
  labels: false
  palette: null
  hops: ${hops}
