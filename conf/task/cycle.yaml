cycle:
  _target_: graphllm.tasks.structural.Cycle
  balanced: ${balanced}
