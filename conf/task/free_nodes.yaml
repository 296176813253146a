free_nodes:
  _target_: graphllm.tasks.given.free.FreeNodes
