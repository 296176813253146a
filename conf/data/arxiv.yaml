# OGBN-ArXiv, from the Open Graph Benchmark of Hu et al. (2020), taken as undirected.
_target_: graphllm.data.citation.OgbnArxiv
name: arxiv
sizes: [10, 20, 30, 40, 50]
per_size: 30
whole: null # true asks per_size questions about the whole graph, in place of samples
visible_labels: all
targets: sample
text: null
features: null

folder: ogbn_arxiv
url: https://snap.stanford.edu/ogb/data/nodeproppred
mirror: null
num_nodes: 169343
num_edges: 1157799
class_counts: [
  565, 687, 4839, 2080, 5862, 4958, 1618, 589, 6232, 2820,
  7869, 750, 29, 2358, 597, 403, 27321, 515, 749, 2877,
  2076, 393, 1903, 2834, 22187, 1257, 4605, 4801, 21406, 416,
  11814, 2828, 411, 1271, 7867, 127, 3524, 2369, 1507, 2029,
]
class_names: [
  cs.NA, cs.MM, cs.LO, cs.CY, cs.CR, cs.DC, cs.HC, cs.CE, cs.NI, cs.CC,
  cs.AI, cs.MA, cs.GL, cs.NE, cs.SC, cs.AR, cs.CV, cs.GR, cs.ET, cs.SY,
  cs.CG, cs.OH, cs.PL, cs.SE, cs.LG, cs.SD, cs.SI, cs.RO, cs.IT, cs.PF,
  cs.CL, cs.IR, cs.MS, cs.FL, cs.DS, cs.OS, cs.GT, cs.DB, cs.DL, cs.DM,
]
class_descriptions: [
  numerical analysis, multimedia, logic, computers and society, cryptography and security,
  distributed and parallel computing, human-computer interaction,
  computational engineering and finance, networking, computational complexity,
  artificial intelligence, multi-agent systems, general literature,
  neural and evolutionary computing, symbolic computation, hardware architecture, computer vision,
  graphics, emerging technologies, systems and control, computational geometry,
  other computer science, programming languages, software engineering, machine learning, sound,
  social and information networks, robotics, information theory, performance,
  computation and language, information retrieval, mathematical software,
  formal languages and automata, data structures and algorithms, operating systems, game theory,
  databases, digital libraries, discrete mathematics,
]
