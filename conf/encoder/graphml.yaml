# GraphML.
graphml:
  _target_: graphllm.encoders.plain.FormatEncoder
  format: graphml
  hops: ${hops}
