link:
  _target_: graphllm.tasks.link.Link
  negatives: two_hop # or random: the unlinked half of the pairs
  test_share: 0.2 # of all pairs of nodes, and so of the edges
  val_share: 0.1
  pair: null # two nodes, by name, to ask about alone
  show_names: null # true lets prompts show the nodes' own names, which may give the answer away
