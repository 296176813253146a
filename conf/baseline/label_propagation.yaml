# Spreads the known classes along the edges.
label_propagation:
  _target_: graphllm.methods.baselines.label_propagation.LabelPropagation
  context: ${context}
  steps: 50
  alpha: 0.9
