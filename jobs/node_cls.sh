#!/usr/bin/env bash
# CL-OWL, Table 7: node classification on the four citation graphs.
# Further overrides pass through, as in: jobs/node_cls.sh llm=gpt_5_4_mini command=preview
set -euo pipefail
# shellcheck source=jobs/common.bash
PATH=$(dirname "$0"):${GRAPHLLM_HOME:-.}/jobs:$PATH source common.bash

sweep experiment=node_cls data=cora,citeseer,pubmed,arxiv \
  'encoder=[tlg_a,no_wl,l_owl,c_owl,cl_owl]' llm.decoding=generate

table table7 report.columns=dataset report.metric=macro_f1 \
  'report.order=[cora,citeseer,pubmed,arxiv]'
