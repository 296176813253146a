predecessors:
  _target_: graphllm.tasks.algorithms.neighborhoods.Predecessors
