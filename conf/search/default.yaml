# Search the product of these lists on validation graphs. It may have 20,000 candidates.
space:
  layout: [adjacency, tuples, incident, json]
  order: [given, bfs, degree]
  nodes: [own, letters]
  annotations: [[], [degree], [wl_labels, wl_colors]] # each entry is a list; [] adds none
  hops: [null, 1]
  prompt: [default, terse, story]
  select: null # as [bfs, pagerank]: each candidate retrieves a part; an entry null shows all
  max_tokens: null # the budgets of retrieval, as [1000, 4000]
budget: 4000 # requests for the search; the test of its winner comes on top
max_prompt_tokens: null # drop a candidate whose prompts are longer
split: val # or train
