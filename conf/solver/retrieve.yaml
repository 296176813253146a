# The model sees the part of the graph that a selector ranks highest, and that fits max_tokens.
retrieve:
  _target_: graphllm.methods.retrieval.solver.Retrieve
  encoder: composed # a preset, or settings such as {encoder: composed, layout: triples}
  select: bfs # or pagerank, paths, similar, or the dotted path of a function
  max_tokens: 2000 # of the whole prompt
  hops: null
