majority:
  _target_: graphllm.methods.controls.Majority
