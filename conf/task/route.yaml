route:
  _target_: graphllm.tasks.algorithms.routes.Route
