free_decimal:
  _target_: graphllm.tasks.given.free.FreeDecimal
