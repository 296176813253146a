# Your own graph: an edge list, GraphML, GML, Pajek, Matrix Market or node-link JSON.
_target_: graphllm.data.files.source.FileGraph
name: file # its name in tables
path: null
header: null # whether an edge list's first row is a header; null infers it

sizes: [10, 20]
per_size: 15
whole: false # true shows the whole graph, per_size times, in place of samples
directed: null # for the whole graph; null follows the file
targets: sample
target: null # one node, by name, to use as every sample's root

class_attribute: null # a node attribute; or
class_file: null # a table of node and class
visible_labels: all
split_file: null # a table of node and train, val or test; else drawn in these shares of each class
train_share: 0.2
val_share: 0.2

text: null
features: null
