# shellcheck shell=bash
# Copy this file, fill it in, and source it before you submit. Jobs inherit these variables.

export SBATCH_PARTITION=gpu
export SBATCH_ACCOUNT=my-lab

export GRAPHLLM_HOME=$HOME/graphllm # the checkout
export PYTHON=$GRAPHLLM_HOME/.venv/bin/python
# module load cuda

# These must be on a file system that the compute nodes share, and that supports flock.
export GRAPHLLM_DATA=/scratch/$USER/graphllm/data
export GRAPHLLM_CACHE=/scratch/$USER/graphllm/cache
export HF_HOME=/scratch/$USER/huggingface

# For hydra/launcher=h100, if your H100s have another name. The scripts take sbatch's --gres.
# export GRAPHLLM_GRES=gpu:nvidia_h100
