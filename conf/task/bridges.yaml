bridges:
  _target_: graphllm.tasks.algorithms.connectivity.Bridges
