# A tree, drawn with box characters.
ascii_tree:
  _target_: graphllm.encoders.plain.FormatEncoder
  format: ascii_tree
  hops: ${hops}
