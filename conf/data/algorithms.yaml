# For each task, graphs on which its answers vary and cheap rules fail; see docs/tasks.md.
_target_: graphllm.tasks.suited.SuitedGraphs
name: algorithms
sizes: [8, 12, 16]
per_size: 20 # for each task
