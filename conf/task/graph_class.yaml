graph_class:
  _target_: graphllm.tasks.graph_class.GraphClass
