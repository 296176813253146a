# Your own graph: a table, or a file in a named format. See docs/data.md.
_target_: graphllm.data.files.source.FileGraph
name: file # its name in tables
path: null
# What the file is. null infers each.
format: null # edges, matrix, adjacency, edge_index, graphml, gexf, gml, pajek, mtx, json, tgf,
# ntriples, turtle or openke
columns: null # an edge list's two ends, by title or by number from 0, as [head,tail] or [0,2]
header: null # whether a table's first row is a header
weight: null # the column or edge attribute that holds the weights
relation: null # the one that names each edge's type, as in triples; false sets the names aside

sizes: [10, 20]
per_size: 15
whole: false # true shows the whole graph, per_size times, in place of samples
directed: null # for the whole graph; null follows the file
directed_samples: null # true keeps the direction of the file's edges in samples
targets: sample # or all: every node of the split is a root
target: null # one node, by name, to use as every sample's root

# A node whose class is missing, NA, NaN, null, ? or -1 is never a target.
class_attribute: null # a node attribute; or
class_file: null # a table of node and class
visible_labels: all # or train: whose classes the prompt shows
split_file: null # a table of node and train, val or test; else drawn in these shares of each class
train_share: 0.2
val_share: 0.2

text: null
features: null
