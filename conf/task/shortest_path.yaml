shortest_path:
  _target_: graphllm.tasks.structural.ShortestPath
  min_distance: ${min_distance}
  connected: ${connected}
