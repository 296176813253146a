dfs_order:
  _target_: graphllm.tasks.algorithms.searches.DfsOrder
