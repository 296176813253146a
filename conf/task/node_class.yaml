node_class:
  _target_: graphllm.tasks.node_class.NodeClass
  show_names: null # true lets prompts show the nodes' own names, which may give the answer away
