vertex_cover:
  _target_: graphllm.tasks.algorithms.cliques.VertexCover
