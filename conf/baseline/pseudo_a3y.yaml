# The pseudo-label that GraphText shows for the target, after 3 steps, as an answer by itself.
pseudo_a3y:
  _target_: graphllm.methods.baselines.graphtext.arm.PseudoLabel
  context: ${context}
  steps: 3
