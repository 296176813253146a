node_class:
  _target_: graphllm.tasks.node_class.NodeClass
