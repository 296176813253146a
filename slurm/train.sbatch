#!/usr/bin/env bash
# The ReGraph paper's GRPO on one node, with a process for each GPU.
#   sbatch slurm/train.sbatch train.reward=accuracy
#SBATCH --job-name=graphllm-train
#SBATCH --gres=gpu:h100:4
#SBATCH --cpus-per-task=32
#SBATCH --mem=400G
#SBATCH --time=24:00:00
#SBATCH --requeue
#SBATCH --signal=B:USR1@120
#SBATCH --open-mode=append

# shellcheck source=slurm/common.sh
source "${GRAPHLLM_HOME:-$SLURM_SUBMIT_DIR}/slurm/common.sh"

run_or_requeue "$PYTHON" -m torch.distributed.run --nproc_per_node="$SLURM_GPUS_ON_NODE" \
  --master_addr=127.0.0.1 --master_port="$(free_port)" \
  -m graphllm experiment=regraph_train train=paper "$@"
