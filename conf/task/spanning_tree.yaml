spanning_tree:
  _target_: graphllm.tasks.algorithms.spanning.SpanningTree
