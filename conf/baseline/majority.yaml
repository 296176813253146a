# Always gives the answer that is most common outside the evaluated split.
majority:
  _target_: graphllm.methods.controls.Majority
