topological_order:
  _target_: graphllm.tasks.algorithms.topological.TopologicalOrder
