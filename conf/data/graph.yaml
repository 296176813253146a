# One graph of any size, on which each task draws its questions. See docs/data.md.
_target_: graphllm.data.one_graph.OneGraph
name: graph # its name in tables
graph: null # a file
per_size: 50 # questions for each task

# What the file is. null infers each; data/file.yaml lists the values.
directed: null # triples are directed; other files are as they declare, and else undirected
format: null
columns: null
header: null
weight: null
relation: null
