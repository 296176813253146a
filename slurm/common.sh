# shellcheck shell=bash
# What the sbatch scripts share.
set -euo pipefail

PYTHON=${PYTHON:-python}
# command=prepare has fetched everything, and a compute node may have no network to ask.
export HF_HUB_OFFLINE=${HF_HUB_OFFLINE:-1} HF_HUB_DISABLE_TELEMETRY=1

# Run a command. SLURM's warning of the time limit, USR1, requeues the job, which then resumes.
run_or_requeue() {
  # An array's last task has the id of the whole array.
  job=${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}
  trap 'scontrol requeue "$job"; wait' USR1
  # In the background, since bash runs a trap only between commands.
  "$@" &
  wait $!
}

free_port() {
  "$PYTHON" -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}
