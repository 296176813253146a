# The graphs of the CL-OWL paper's section 5.2: 200 in all.
_target_: graphllm.data.synthetic.SyntheticGraphs
name: synthetic
families: [er, ba] # also path, ws, sbm, grid, tree, dag, bipartite, complete
sizes: [10, 15, 20, 25, 30]
per_size: 20 # of each family
directed: null # true gives each edge a direction; a dag always has them
weights: null # the lowest and highest whole weight, as in [1,10]
min_diameter: null # skip graphs whose longest finite distance is shorter
shuffle: true # number the nodes at random, since their order can give an answer away

edge_probability: 0.2 # er, dag, bipartite
min_attachment: 4 # ba; each new node gets m edges, with m uniform from this to n - 1
ring_neighbors: null # ws; null is 4
rewiring: null # ws; null is 0.2
blocks: null # sbm; null is 2
within_probability: null # sbm; null is 0.6
between_probability: null # sbm; null is 0.05
