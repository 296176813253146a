# Cora, in the Planetoid release of Yang, Cohen and Salakhutdinov (2016).
_target_: graphllm.data.citation.Planetoid
name: cora
sizes: [10, 20, 30, 40, 50]
per_size: 30
whole: null # true asks per_size questions about the whole graph, in place of samples
visible_labels: all
targets: sample
text: null
features: null

folder: Cora
url: https://github.com/kimiyoung/planetoid/raw/master/data
mirror: null
num_nodes: 2708
num_edges: 5278
class_counts: [351, 217, 418, 818, 426, 298, 180]
class_names:
  - Theory
  - Reinforcement Learning
  - Genetic Algorithms
  - Neural Networks
  - Probabilistic Methods
  - Case Based
  - Rule Learning
class_descriptions:
  - What can be learned and at what cost, with proofs, error bounds and sample complexity.
  - Agents that learn to act from rewards, by trial and error in an environment.
  - Search that evolves a population of solutions by selection, crossover and mutation.
  - Layers of simple connected units whose weights are fitted to examples.
  - Reasoning under uncertainty with Bayesian networks, graphical models and sampling.
  - Solving a new problem by retrieving and adapting stored cases that resemble it.
  - Inducing if-then rules and logic programs from examples.
