# The task's own cheap rule, such as a count of edges or one greedy pass.
shortcut:
  _target_: graphllm.methods.controls.Shortcut
