# The model writes a Python program, which runs on the graph in a sandbox.
code:
  _target_: graphllm.methods.code.Code
  encoder: null # also show the graph under this encoder
  networkx: true # false makes the model write the algorithm
  repairs: 1 # turns in which it may mend a program that gave no answer
  fuel: 50_000_000_000 # instructions; about 10 seconds
  memory: 1024 # MB, with the graph
