#!/usr/bin/env bash
# CL-OWL, Tables 2, 17 and 18: four algorithmic tasks on ER and BA graphs.
# Further overrides pass through, as in: jobs/reasoning.sh llm=gpt_4o command=preview
set -euo pipefail

"${PYTHON:-python}" -m graphllm -m experiment=graph_reasoning llm.decoding=generate "$@"
