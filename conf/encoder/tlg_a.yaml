# Integers, and an edge as (u, v).
tlg_a:
  _target_: graphllm.encoders.structure.StructureEncoder
  nodes: integers
  edges: tuples
  labels: false
  palette: null
  hops: ${hops}
