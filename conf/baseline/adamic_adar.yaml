# Predicts a link if the pair's Adamic-Adar score passes a threshold fitted on training pairs.
adamic_adar:
  _target_: graphllm.methods.link_controls.AdamicAdar
  context: ${context}
