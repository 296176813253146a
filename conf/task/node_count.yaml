node_count:
  _target_: graphllm.tasks.trees.NodeCount
