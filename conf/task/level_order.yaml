level_order:
  _target_: graphllm.tasks.trees.LevelOrder
