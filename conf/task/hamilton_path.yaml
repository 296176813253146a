hamilton_path:
  _target_: graphllm.tasks.algorithms.hamilton.HamiltonPath
