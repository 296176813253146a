# The model looks at the graph through tools, and then answers.
tools:
  _target_: graphllm.methods.tools.solver.Tools
  encoder: null # also show the graph under this encoder
  max_turns: 20 # replies with calls, after which it is asked once for its answer
  max_results: 50 # on a page
  protocol: null # native or text; null is native where the model has tool calls
  annotations: [] # what the tool node adds, as [wl_colors]
  tools: [] # dotted paths of further tools, each a typed function
