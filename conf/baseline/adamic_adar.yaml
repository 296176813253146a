adamic_adar:
  _target_: graphllm.methods.link_controls.AdamicAdar
  context: ${context}
