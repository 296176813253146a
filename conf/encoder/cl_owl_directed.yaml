# Adjacency lists that show direction, and for each node a number and a colour word that sum up its
# surroundings, by Weisfeiler-Leman (WL) refinement.
cl_owl_directed:
  _target_: graphllm.encoders.composed.ComposedEncoder
  layout: adjacency
  order: given
  nodes: own
  annotations: [wl_labels, wl_colors]
  palette: ${palette}
  direction: explained
  quotes: syntax
  seed: 0
  hops: ${hops}
