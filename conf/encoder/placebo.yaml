# Adjacency lists, and colour words that are shuffled among the nodes. It is the control that has
# the words of the colour encodings, but none of their information.
placebo:
  _target_: graphllm.encoders.composed.ComposedEncoder
  layout: adjacency
  order: given
  nodes: own
  annotations: [placebo]
  palette: ${palette}
  direction: dropped
  quotes: separators
  seed: 0
  hops: ${hops}
