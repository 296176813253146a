#!/usr/bin/env bash
# CL-OWL, Table 15: do three nodes form a triangle?
# Further overrides pass through, as in: jobs/triangle_member.sh llm=gpt_5_4_mini command=preview
set -euo pipefail
# shellcheck source=jobs/common.bash
PATH=$(dirname "$0"):${GRAPHLLM_HOME:-.}/jobs:$PATH source common.bash

sweep experiment=graph_reasoning task=triangle_member llm.decoding=generate

table table15 'report.columns=[]' 'report.metric=[accuracy,scaled_error,rmse]'
