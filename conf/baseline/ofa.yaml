# One for All (OFA): a trained graph neural network on text embeddings of nodes and classes.
ofa:
  _target_: graphllm.methods.baselines.ofa.arm.OFA
  context: ${context}
  recipe: auto # cpu on a CPU, else maintainer
  _merged_: [recipes] # +arms.NAME changes single entries of these
  recipes:
    maintainer: # for Cora, from issue 6 of OFA's repository
      width: 768
      layers: 5
      readout: attention
      dropout: 0.0
      learning_rate: 1.0e-4
      batch_size: 64
      epochs: 20
      draws_per_node: 10
      max_draws: null
    cl_owl: # the CL-OWL paper's rate, batch and epochs, and OFA's defaults for the rest
      width: 768
      layers: 5
      readout: last
      dropout: 0.0
      learning_rate: 1.0e-4
      batch_size: 128
      epochs: 100
      draws_per_node: 1
      max_draws: null
    cpu:
      width: 128
      layers: 5
      readout: attention
      dropout: 0.0
      learning_rate: 3.0e-3
      batch_size: 64
      epochs: 10
      draws_per_node: 10
      max_draws: 2000

# Departures from the original:
# - Text is embedded by MiniLM, bags of words get a projection of their own, and we wrote the
#   classes' descriptions.
# - On a CPU the default recipe has width 128, where the original and our other recipes have 768.
# - A hop of over 100 nodes is subsampled without replacement, the same way in every evaluation.
# - It trains on one data set at a time, with that data set's public split.
