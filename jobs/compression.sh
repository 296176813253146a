#!/usr/bin/env bash
# CL-OWL, Table 3: 50-node Cora samples, cut to one, two or three hops.
# Further overrides pass through, as in: jobs/compression.sh llm=gpt_5_4_mini command=preview
set -euo pipefail
# shellcheck source=jobs/common.bash
PATH=$(dirname "$0"):${GRAPHLLM_HOME:-.}/jobs:$PATH source common.bash

sweep experiment=compression llm.decoding=generate

table table3 'report.columns=[]' 'report.metric=[accuracy,scaled_error,rmse]' \
  'report.order=[tlg_a,tlg_a_2hop,tlg_a_3hop]' \
  'report.names={tlg_a_2hop:"TLG-A, 2 hops",tlg_a_3hop:"TLG-A, 3 hops"}'
