#!/usr/bin/env bash
# One evaluation, split over an array. The same overrides with command=report merge the shards.
#   sbatch --array=0-15 slurm/evaluate.sbatch experiment=regraph_qa llm=qwen3_8b
#SBATCH --job-name=graphllm-evaluate
#SBATCH --array=0-7
#SBATCH --gres=gpu:h100:1
#SBATCH --cpus-per-task=8
#SBATCH --mem=64G
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --signal=B:USR1@120
#SBATCH --open-mode=append

# shellcheck source=slurm/common.sh
source "${GRAPHLLM_HOME:-$SLURM_SUBMIT_DIR}/slurm/common.sh"

# To redo some shards alone: sbatch --array=3,5 slurm/evaluate.sbatch ... shard.count=16
run_or_requeue "$PYTHON" -m graphllm \
  "shard.index=$SLURM_ARRAY_TASK_ID" "shard.count=$SLURM_ARRAY_TASK_COUNT" "$@"
