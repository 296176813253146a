# A graph convolutional network, trained on the training split.
gcn:
  _target_: graphllm.methods.baselines.gcn.GCN
  context: ${context}
  layers: 2
  width: 16
  dropout: 0.5
  learning_rate: 0.01
  weight_decay: 5.0e-4
  epochs: 200
