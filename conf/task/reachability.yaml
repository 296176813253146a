reachability:
  _target_: graphllm.tasks.structural.Reachability
  min_distance: ${min_distance}
  connected: ${connected}
  balanced: ${balanced}
