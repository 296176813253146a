# Your copy of NLGraph: the folder that holds cycle/test.json. See docs/data.md.
_target_: graphllm.tasks.given.nlgraph.NLGraph
name: nlgraph
path: null
