relation_chain:
  _target_: graphllm.tasks.relations.RelationChain
  lengths: [1, 2, 3] # of the chains
  most_answers: 10
