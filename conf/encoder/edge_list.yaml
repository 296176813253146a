# The graph as an edge list, with one edge to a line: (1,7).
edge_list:
  _target_: graphllm.encoders.plain.FormatEncoder
  format: edge_list
  hops: ${hops}
