# Citeseer, in the Planetoid release of Yang, Cohen and Salakhutdinov (2016).
_target_: graphllm.data.citation.Planetoid
name: citeseer
sizes: [10, 20, 30, 40, 50]
per_size: 30
whole: null # true asks per_size questions about the whole graph, in place of samples
visible_labels: all
targets: sample
text: null
features: null

folder: CiteSeer
url: https://github.com/kimiyoung/planetoid/raw/master/data
mirror: null
num_nodes: 3327
num_edges: 4552
class_counts: [249, 590, 668, 701, 596, 508] # 15 more nodes have no class
class_names:
  - Artificial Intelligence
  - Machine Learning
  - Information Retrieval
  - Databases
  - Agents
  - Human-Computer Interaction
class_descriptions:
  - Reasoning, planning, search and the representation of knowledge.
  - Algorithms that learn classifiers and other models from data.
  - Finding, ranking and filtering documents and web pages for a query.
  - Storing and querying structured data, with schemas, indexes and transactions.
  - Autonomous programs that act, negotiate and cooperate in multi-agent systems.
  - The design and study of user interfaces, and of how people use computers.
