edge_count:
  _target_: graphllm.tasks.trees.EdgeCount
