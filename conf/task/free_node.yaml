free_node:
  _target_: graphllm.tasks.given.free.FreeNode
