has_cycle:
  _target_: graphllm.tasks.algorithms.cycles.HasCycle
  balanced: ${balanced}
