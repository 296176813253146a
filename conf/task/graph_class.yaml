graph_class:
  _target_: graphllm.tasks.graph_class.GraphClass
  show_names: null # true lets prompts show the nodes' own names, which may give the answer away
