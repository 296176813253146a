# The model answers, and is then asked to check its answer.
self_check:
  _target_: graphllm.methods.self_check.SelfCheck
  encoder: composed
  request: Check your answer against the graph. Then give your final answer, in the same form.
  rounds: 1
