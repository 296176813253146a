#!/usr/bin/env bash
# A vLLM server, and an evaluation that uses it. The first argument is the model.
#   sbatch slurm/serve.sbatch Qwen/Qwen3-8B experiment=regraph_qa llm.thinking=false
# With -m it runs a sweep, one job after another: ... -m encoder=tlg_a,cl_owl
# SERVER=transformers uses `transformers serve`. SERVER_ARGS go to the server.
#SBATCH --job-name=graphllm-serve
#SBATCH --gres=gpu:h100:1
#SBATCH --cpus-per-task=16
#SBATCH --mem=128G
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --signal=B:USR1@120
#SBATCH --open-mode=append

# shellcheck source=slurm/common.sh
source "${GRAPHLLM_HOME:-$SLURM_SUBMIT_DIR}/slurm/common.sh"

fail() { echo "error: $1" >&2; exit 1; }
[[ ${1:-=} != *=* ]] || fail "The first argument must be the model; put it before the overrides."
model=$1
shift

port=$(free_port)
read -ra options <<< "${SERVER_ARGS:-}"
PATH=$(dirname "$(command -v "$PYTHON")"):$PATH
"${SERVER:-vllm}" serve "$model" --host 127.0.0.1 --port "$port" ${options[@]+"${options[@]}"} &
server=$!
trap 'kill "$server" 2> /dev/null && wait "$server" || true' EXIT

until curl --silent --fail --noproxy '*' --max-time 5 "http://127.0.0.1:$port/health" > /dev/null; do
  kill -0 "$server" 2> /dev/null || fail "The server stopped before it was ready; see its log above."
  ((SECONDS < ${SERVER_TIMEOUT:-1800})) || fail "The server is not ready; raise SERVER_TIMEOUT."
  sleep 1
done

export no_proxy=127.0.0.1${no_proxy:+,$no_proxy}
run_or_requeue "$PYTHON" -m graphllm llm=server "llm.model='$model'" \
  "llm.base_url=http://127.0.0.1:$port/v1" "$@"
