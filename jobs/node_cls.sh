#!/usr/bin/env bash
# CL-OWL, Table 7: node classification on the four citation graphs.
# Further overrides pass through, as in: jobs/node_cls.sh llm=gpt_4o command=preview
set -euo pipefail

"${PYTHON:-python}" -m graphllm -m experiment=node_cls data=cora,citeseer,pubmed,arxiv \
  'encoder=[tlg_a,no_wl,l_owl,c_owl,cl_owl]' llm.decoding=generate "$@"
