components:
  _target_: graphllm.tasks.algorithms.connectivity.Components
