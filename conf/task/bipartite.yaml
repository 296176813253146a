bipartite:
  _target_: graphllm.tasks.algorithms.cycles.Bipartite
  balanced: ${balanced}
