# One node to a line, with the nodes that it points to: 1: [7,3].
adjacency_list:
  _target_: graphllm.encoders.plain.FormatEncoder
  format: adjacency_list
  hops: ${hops}
