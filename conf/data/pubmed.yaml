# PubMed Diabetes, in the Planetoid release of Yang, Cohen and Salakhutdinov (2016).
_target_: graphllm.data.citation.Planetoid
name: pubmed
sizes: [10, 20, 30, 40, 50]
per_size: 30
whole: null # true asks per_size questions about the whole graph, in place of samples
visible_labels: all
targets: sample
text: null
features: null

folder: PubMed
url: https://github.com/kimiyoung/planetoid/raw/master/data
mirror: null
num_nodes: 19717
num_edges: 44324
class_counts: [4103, 7739, 7875]
class_names: # type 2 does come before type 1 in this release
  - Diabetes Mellitus Experimental
  - Diabetes Mellitus Type 2
  - Diabetes Mellitus Type 1
class_descriptions:
  - Diabetes induced in laboratory animals, such as rats and mice.
  - Diabetes from resistance to insulin, mostly in adults and linked to obesity.
  - Diabetes from autoimmune loss of the cells that make insulin, often from childhood.
