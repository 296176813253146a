relation_intersection:
  _target_: graphllm.tasks.relations.RelationIntersection
  lengths: [1, 2] # of each chain
  most_answers: 10
