#!/usr/bin/env bash
# CL-OWL, Tables 11 to 13: far-apart pairs in large sparse graphs.
# Further overrides pass through, as in: jobs/long_range.sh llm=gpt_4o command=preview
set -euo pipefail

"${PYTHON:-python}" -m graphllm -m experiment=long_range llm.decoding=generate "$@"
