free_choice:
  _target_: graphllm.tasks.given.free.FreeChoice
