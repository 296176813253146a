free_boolean:
  _target_: graphllm.tasks.given.free.FreeBoolean
