# Numbered nodes, and each edge as (u, v): the adjacency encoding of Talk like a Graph.
tlg_a:
  _target_: graphllm.encoders.structure.StructureEncoder
  nodes: integers
  edges: tuples
  labels: false
  palette: null
  hops: ${hops}
