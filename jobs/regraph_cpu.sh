#!/usr/bin/env bash
# The study in docs/papers.md: a warm-up, GRPO with each reward, and four models on the test side.
# Further overrides pass through to every step. A rerun resumes.
set -euo pipefail

out=runs/regraph_cpu
graphllm() { "${PYTHON:-python}" -m graphllm -m "$@"; }

graphllm experiment=regraph_train train.grpo.steps=0 run_dir=$out/warmup "$@"
for reward in regraph accuracy; do
  graphllm experiment=regraph_train llm.model=$out/warmup/model train.warmup.steps=0 \
    train.reward=$reward run_dir=$out/$reward "$@"
done

for name in warmup regraph accuracy base; do
  model=(llm=smollm2_135m "llm.name=$name" llm.max_new_tokens=128)
  [ $name = base ] || model+=("llm.model=$out/$name/model")
  graphllm experiment=regraph_reformulate "${model[@]}" 'data.sizes=[8]' data.per_size=44 \
    run_dir=$out/reformulate/$name "$@"
  graphllm experiment=regraph_qa "${model[@]}" 'data.sizes=[8]' data.per_size=22 \
    run_dir=$out/qa/$name "$@"
done

for task in reformulate qa; do
  runs="report.runs=[$out/$task/base,$out/$task/warmup,$out/$task/accuracy,$out/$task/regraph]"
  graphllm command=report "$runs" report.against=warmup report.rows=model 'report.columns=[]' \
    run_dir=$out/report/$task "$@"
done
