#!/usr/bin/env bash
# The ReGraph paper's GRPO on several nodes. More GPUs make a step larger, and the steps fewer.
#   sbatch --nodes=4 slurm/train_multinode.sbatch
#SBATCH --job-name=graphllm-train
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --gres=gpu:h100:4
#SBATCH --cpus-per-task=32
#SBATCH --mem=400G
#SBATCH --time=24:00:00
#SBATCH --requeue
#SBATCH --signal=B:USR1@120
#SBATCH --open-mode=append

# shellcheck source=slurm/common.sh
source "${GRAPHLLM_HOME:-$SLURM_SUBMIT_DIR}/slurm/common.sh"

# This script runs on the first node, which hosts the rendezvous.
address=${MASTER_ADDR:-$SLURMD_NODENAME}
# shellcheck disable=SC2016 # each node fills in its own rank
run_or_requeue srun --cpus-per-task="$SLURM_CPUS_PER_TASK" --kill-on-bad-exit=1 \
  bash -c 'exec "$0" -m torch.distributed.run --node_rank="$SLURM_NODEID" "$@"' "$PYTHON" \
  --nnodes="$SLURM_JOB_NUM_NODES" --nproc_per_node="$SLURM_GPUS_ON_NODE" \
  --master_addr="$address" --master_port="$(free_port)" \
  -m graphllm experiment=regraph_train train=paper "$@"
