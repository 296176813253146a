tsp:
  _target_: graphllm.tasks.algorithms.tours.TravellingSalesman
