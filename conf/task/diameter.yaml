diameter:
  _target_: graphllm.tasks.algorithms.depths.Diameter
