#!/usr/bin/env bash
# CL-OWL, Tables 11 to 13: far-apart pairs in large sparse graphs.
# Further overrides pass through, as in: jobs/long_range.sh llm=gpt_5_4_mini command=preview
set -euo pipefail
# shellcheck source=jobs/common.bash
PATH=$(dirname "$0"):${GRAPHLLM_HOME:-.}/jobs:$PATH source common.bash

sweep experiment=long_range llm.decoding=generate

table table11 'report.columns=[task,distance]' report.intervals=false
table table12 'report.columns=[task,size]' report.totals=true report.intervals=false
