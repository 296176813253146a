preference:
  _target_: graphllm.tasks.rewriting.Preference
