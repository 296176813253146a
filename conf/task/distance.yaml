distance:
  _target_: graphllm.tasks.algorithms.distances.Distance
