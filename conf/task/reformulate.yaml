reformulate:
  _target_: graphllm.tasks.rewriting.Reformulate
  targets: [ascii_tree, adjacency_list, edge_list]
