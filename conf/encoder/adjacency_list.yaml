# The graph as an adjacency list: a line for each node, with the nodes that it points to.
adjacency_list:
  _target_: graphllm.encoders.plain.FormatEncoder
  format: adjacency_list
  hops: ${hops}
