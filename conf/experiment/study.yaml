# @package _global_
# Which way to a graph wins, with a model that can do the tasks? With llm=qwen3_8b it suits one H100.
#
# The questions, and how each is answered:
# 1. At which size does text stop working, and what takes over? The share solved by size, and the
#    crossovers against no_wl.
# 2. What does a right answer cost? The tokens for each right answer, by arm.
# 3. Do colours help? cl_owl against no_wl, and with report.against=placebo against its placebo.
# A verdict is by the paired test on the share solved, with Holm's correction within a task.
defaults:
  - override /data: scaling
  - override /task: [node_degree, neighbors, common_neighbors, shortest_path]
  - override /encoder: [no_wl, cl_owl, placebo]
  - override /solver: [retrieve, tools, code]
  - override /baseline: majority
  - override /llm: smollm3_3b

name: study
stop_early: true
min_distance: 2
breakdown: [size]
data:
  sizes: [8, 25, 100, 20000]
  per_size: 12
  nodes_per_size: 200 # questions on one graph share its text, which a CPU then reads once
llm:
  dtype: bfloat16
prompt:
  instruction:
    # Working step by step takes ten times the tokens, which two cores cannot write.
    generate: "Reply with one line in this form, and nothing else: {form}"
solver:
  retrieve:
    max_tokens: 400
  tools:
    max_turns: 6
report:
  metric: solved
