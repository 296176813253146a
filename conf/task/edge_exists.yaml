edge_exists:
  _target_: graphllm.tasks.algorithms.neighborhoods.EdgeExists
  balanced: true
