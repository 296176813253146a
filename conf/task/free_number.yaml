free_number:
  _target_: graphllm.tasks.given.free.FreeNumber
