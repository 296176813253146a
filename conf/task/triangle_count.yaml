triangle_count:
  _target_: graphllm.tasks.structural.TriangleCount
