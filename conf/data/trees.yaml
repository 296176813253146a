# The ReGraph paper's trees: 500 each of 5 to 8, 9 to 16 and 17 to 32 nodes.
_target_: graphllm.data.trees.Trees
name: trees
sizes: [8, 16, 32]
vary_size: true # a tree has more than half of its size in nodes; false gives exactly the size
per_size: 500 # on the training and the test side together
train_share: 0.1
