node_degree:
  _target_: graphllm.tasks.trees.NodeDegree
