max_flow:
  _target_: graphllm.tasks.structural.MaxFlow
  min_distance: ${min_distance}
  connected: ${connected}
