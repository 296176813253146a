coloring:
  _target_: graphllm.tasks.algorithms.coloring.Coloring
