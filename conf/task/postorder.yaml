postorder:
  _target_: graphllm.tasks.trees.Postorder
