#!/usr/bin/env bash
# ReGraph, Figures 2 to 4, for one model: all 24,300 test prompts, and the two other evaluations.
# Further overrides pass through, as in: jobs/regraph.sh llm=qwen3_8b_thinking command=preview
set -euo pipefail
# shellcheck source=jobs/common.bash
PATH=$(dirname "$0"):${GRAPHLLM_HOME:-.}/jobs:$PATH source common.bash

sweep experiment=regraph_reformulate,regraph_qa,regraph_preference

table figure2 'report.columns=[task,target]' report.only=reformulate
table figure3 report.rows=task \
  'report.only=[node_count,edge_count,node_degree,preorder,postorder,level_order]'
