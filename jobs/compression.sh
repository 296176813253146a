#!/usr/bin/env bash
# CL-OWL, Table 3: 50-node Cora samples, cut to one, two or three hops.
# Further overrides pass through, as in: jobs/compression.sh llm=gpt_4o command=preview
set -euo pipefail

"${PYTHON:-python}" -m graphllm -m experiment=compression llm.decoding=generate "$@"
