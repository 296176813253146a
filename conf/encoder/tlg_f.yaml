# People's names, and an edge as (u, v).
tlg_f:
  _target_: graphllm.encoders.structure.StructureEncoder
  nodes: people
  edges: tuples
  labels: false
  palette: null
  hops: ${hops}
