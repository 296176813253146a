common_neighbors:
  _target_: graphllm.methods.link_controls.CommonNeighbors
  context: ${context}
