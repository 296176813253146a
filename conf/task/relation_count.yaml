relation_count:
  _target_: graphllm.tasks.relations.RelationCount
