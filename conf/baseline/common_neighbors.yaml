# Predicts a link if the pair's common neighbours pass a threshold fitted on training pairs.
common_neighbors:
  _target_: graphllm.methods.link_controls.CommonNeighbors
  context: ${context}
