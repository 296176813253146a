preorder:
  _target_: graphllm.tasks.trees.Preorder
