clustering:
  _target_: graphllm.tasks.algorithms.clustering.Clustering
