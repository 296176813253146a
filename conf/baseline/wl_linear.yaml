# Logistic regression on the features of the Weisfeiler-Leman subtree kernel.
wl_linear:
  _target_: graphllm.methods.wl_linear.WLLinear
  rounds: 3
  penalty: 1.0
