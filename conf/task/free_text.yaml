free_text:
  _target_: graphllm.tasks.given.free.FreeText
