# A data set of the TU collection, in data.root/NAME/raw. See docs/data.md.
_target_: graphllm.data.tu.TUGraphs
name: MUTAG
train_share: 0.7 # of each class
val_share: 0.1
# Names for the labels, from the lowest up. null takes those in the data set's README.txt.
class_names: null
node_types: null
edge_types: null
mirror: null
