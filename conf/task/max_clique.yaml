max_clique:
  _target_: graphllm.tasks.algorithms.cliques.MaxClique
