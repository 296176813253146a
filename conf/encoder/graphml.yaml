# The graph as GraphML, an XML format.
graphml:
  _target_: graphllm.encoders.plain.FormatEncoder
  format: graphml
  hops: ${hops}
