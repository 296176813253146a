# Connected, sparse random graphs of very different sizes.
_target_: graphllm.data.scaling.ScalingGraphs
name: scaling
sizes: [20, 200, 2000, 20000, 200000]
per_size: 10
mean_degree: 4
nodes_per_size: 200000 # past this many in all, the questions of a size share their graphs
