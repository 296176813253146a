#!/usr/bin/env bash
# ReGraph, Figures 2 to 4, for one model: all 24,300 test prompts, and the two other evaluations.
# Further overrides pass through, as in: jobs/regraph.sh llm=qwen3_8b_thinking command=preview
set -euo pipefail

"${PYTHON:-python}" -m graphllm -m \
  experiment=regraph_reformulate,regraph_qa,regraph_preference "$@"
