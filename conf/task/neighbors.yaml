neighbors:
  _target_: graphllm.tasks.algorithms.neighborhoods.Neighbors
