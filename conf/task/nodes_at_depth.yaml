nodes_at_depth:
  _target_: graphllm.tasks.algorithms.depths.NodesAtDepth
  depth: null  # null draws a depth from 2 to 4 for each question
