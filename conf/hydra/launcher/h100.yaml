# One H100 for each job of a sweep, as a SLURM job array: python -m graphllm -m hydra/launcher=h100
defaults:
  - submitit_slurm

# sbatch's own variables, so that the scripts in slurm/ follow the same settings.
partition: ${oc.env:SBATCH_PARTITION,null}
account: ${oc.env:SBATCH_ACCOUNT,null}
gres: ${oc.env:GRAPHLLM_GRES,gpu:h100}:1
cpus_per_task: 8
mem_gb: 64
timeout_min: 240
array_parallelism: 32
max_num_timeout: 20 # how often a job that reaches its time limit is requeued
stderr_to_stdout: true
additional_parameters:
  requeue: true
setup:
  - export HF_HUB_OFFLINE=1 HF_HUB_DISABLE_TELEMETRY=1
