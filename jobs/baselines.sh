#!/usr/bin/env bash
# CL-OWL, Table 14: prompts against GraphText, LLaGA and OFA on 150 Cora samples.
# LLaGA needs a local model; for an API model add 'baseline=[graphtext,ofa]'.
# Further overrides pass through, as in: jobs/baselines.sh llm=qwen3_8b command=preview
set -euo pipefail
# shellcheck source=jobs/common.bash
PATH=$(dirname "$0"):${GRAPHLLM_HOME:-.}/jobs:$PATH source common.bash

sweep experiment=baselines llm.decoding=generate

table table14 'report.columns=[]'
