# The pseudo-label that GraphText shows for the target, after 2 steps, as an answer by itself.
pseudo_a2y:
  _target_: graphllm.methods.baselines.graphtext.arm.PseudoLabel
  context: ${context}
  steps: 2
