#!/usr/bin/env bash
# CL-OWL, Tables 2, 17 and 18: four algorithmic tasks on ER and BA graphs.
# Further overrides pass through, as in: jobs/reasoning.sh llm=gpt_5_4_mini command=preview
set -euo pipefail
# shellcheck source=jobs/common.bash
PATH=$(dirname "$0"):${GRAPHLLM_HOME:-.}/jobs:$PATH source common.bash

sweep experiment=graph_reasoning llm.decoding=generate

layout=('report.metric=[accuracy,scaled_error]' report.intervals=false)
table table17 "${layout[@]}" 'report.rows=[task,family]' report.totals=true
table table2 "${layout[@]}" report.columns=task
