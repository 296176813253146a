#!/usr/bin/env bash
# CL-OWL, Table 5 (all sizes), then Table 6 (50-node samples).
# Further overrides pass through, as in: jobs/colors.sh llm=gpt_4o command=preview
set -euo pipefail

"${PYTHON:-python}" -m graphllm -m experiment=colors llm.decoding=generate \
  arms.c3=null arms.c6=null arms.c9=null arms.c9_3=null arms.c9_5=null "$@"
"${PYTHON:-python}" -m graphllm -m experiment=colors llm.decoding=generate 'data.sizes=[50]' \
  data.per_size=20 encoder=tlg_a arms.hue_ids=null arms.person_names=null "$@"
