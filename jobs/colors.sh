#!/usr/bin/env bash
# CL-OWL, Table 5 (all sizes), then Table 6 (50-node samples).
# Further overrides pass through, as in: jobs/colors.sh llm=gpt_5_4_mini command=preview
set -euo pipefail
# shellcheck source=jobs/common.bash
PATH=$(dirname "$0"):${GRAPHLLM_HOME:-.}/jobs:$PATH source common.bash

# Each table has a sweep of its own, since a report would merge their samples.
both=$folder

folder=$both/words
sweep experiment=colors llm.decoding=generate \
  arms.c3=null arms.c6=null arms.c9=null arms.c9_3=null arms.c9_5=null
table table5 'report.columns=[]' 'report.metric=[accuracy,scaled_error,rmse]' \
  'report.names={hue_ids:"C-OWL, hue numbers",person_names:"C-OWL, first names"}'

folder=$both/palettes
sweep experiment=colors llm.decoding=generate 'data.sizes=[50]' data.per_size=20 encoder=tlg_a \
  arms.hue_ids=null arms.person_names=null
table table6 'report.columns=[]' 'report.metric=[accuracy,scaled_error]' \
  'report.names={c3:C3,c6:C6,c9:C9-0,c9_3:C9-3,c9_5:C9-5}'
