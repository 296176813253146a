triangle_member:
  _target_: graphllm.tasks.structural.TriangleMember
  balanced: true
