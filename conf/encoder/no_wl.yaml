# Plain adjacency lists. It is the control that shows what labels or colours add to them.
no_wl:
  _target_: graphllm.encoders.composed.ComposedEncoder
  layout: adjacency
  order: given
  nodes: own
  annotations: []
  palette: null
  direction: dropped
  quotes: separators
  seed: 0
  hops: ${hops}
