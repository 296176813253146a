# Your own questions, as JSON lines, a JSON array, CSV or TSV. See docs/data.md.
_target_: graphllm.tasks.given.source.Questions
name: questions # its name in tables
path: null
answer_type: null # for the free questions that state none; node takes any one of a list

graph: null # a file with the one graph that all questions are about
# What that file is, as in data/graph.yaml.
directed: null
format: null
columns: null
header: null
weight: null
relation: null
