shortcut:
  _target_: graphllm.methods.controls.Shortcut
