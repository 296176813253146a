free_node_set:
  _target_: graphllm.tasks.given.free.FreeNodeSet
