common_neighbors:
  _target_: graphllm.tasks.algorithms.neighborhoods.CommonNeighbors
