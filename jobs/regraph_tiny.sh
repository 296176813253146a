#!/usr/bin/env bash
# The study in docs/papers.md: a tiny model is warmed up from scratch, then trained on in three ways.
# SEEDS=0 runs one seed. Further overrides pass through to every step. A rerun resumes.
# shellcheck disable=SC2016 # Hydra fills in ${seed}, ${llm.name} and so on
set -euo pipefail

out=runs/regraph_tiny
seeds=${SEEDS:-0,1,2}
graphllm() { "${PYTHON:-python}" -m graphllm -m experiment=regraph_tiny "seed=$seeds" "$@"; }
own=$out/'seed-${seed}'
# The four models are judged together below.
unjudged=(train.judge=false)

graphllm "${unjudged[@]}" train.grpo.steps=0 "run_dir='$own/warmup'" "$@"
warm=("${unjudged[@]}" "llm.model='$own/warmup/model'")
graphllm "${warm[@]}" train.warmup.steps=0 train.reward=regraph,accuracy \
  "run_dir='$own/\${train.reward}'" "$@"
# GRPO passes over a completion four times (one to write it, three to learn), and a warm-up over a
# trace three times. So 80 steps of 64 completions cost as much as 427 steps of 16 traces.
graphllm "${warm[@]}" train.grpo.steps=0 train.warmup.steps=427 train.warmup.stop_at_reward=null \
  "run_dir='$own/continued'" "$@"

graphllm command=evaluate data.split=test limit=200 llm.name=warmup,continued,accuracy,regraph \
  llm.temperature=0,1 "llm.model='$own/\${llm.name}/model'" \
  "run_dir='$own/test-\${llm.temperature}/\${llm.name}'" "$@"
graphllm command=report llm.temperature=0,1 "report.runs='$own/test-\${llm.temperature}'" \
  report.against=warmup report.rows=model report.columns=arm \
  "run_dir='$own/report-\${llm.temperature}'" "$@"
