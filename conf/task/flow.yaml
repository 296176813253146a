flow:
  _target_: graphllm.tasks.algorithms.flows.Flow
