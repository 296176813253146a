# Adjacency lists, and colour words that are shuffled among the nodes. It is the control that has
# the words of the colour encodings, but none of their information.
placebo:
  _target_: graphllm.encoders.structure.StructureEncoder
  nodes: own
  edges: adjacency
  labels: false
  palette: ${palette}
  shuffle: true
  hops: ${hops}
