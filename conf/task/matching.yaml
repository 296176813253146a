matching:
  _target_: graphllm.tasks.algorithms.matching.Matching
