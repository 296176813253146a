# The graphs of the CL-OWL paper's section 5.2: 200 in all.
_target_: graphllm.data.synthetic.SyntheticGraphs
name: synthetic
families: [er, ba] # also path
sizes: [10, 15, 20, 25, 30]
per_size: 20 # of each family
edge_probability: 0.2
min_attachment: 4
min_diameter: null
shuffle: true
