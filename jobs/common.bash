# shellcheck shell=bash
# What the scripts in this folder share. It reads the arguments of the script that sources it.
# They look for it beside themselves and then in the checkout, since sbatch runs a copy.

folder=runs/sweeps/$(date +%Y-%m-%d_%H-%M-%S)_$$
overrides=()
report_overrides=()
evaluates=true
for argument in "$@"; do
  case $argument in
    hydra.sweep.dir=*)
      folder=${argument#*=}
      continue
      ;;
    report.* | +report.* | ++report.*) report_overrides+=("$argument") ;;
    command=evaluate) ;;
    command=* | -c | --cfg* | -i | --info* | -h | --help) evaluates=false ;;
  esac
  overrides+=("$argument")
done

# sweep OVERRIDES...: evaluate, with the script's own arguments last, so that they win.
# The odd expansions let the bash of macOS take an empty array under `set -u`.
sweep() {
  "${PYTHON:-python}" -m graphllm -m "hydra.sweep.dir=$folder" "$@" \
    ${overrides[@]+"${overrides[@]}"}
}

# table NAME OVERRIDES...: write the sweep's table to $folder/NAME/table.tex, and print it.
# The sweep has already printed each task's own table, which comes before the summary.
table() {
  $evaluates || return 0
  echo
  "${PYTHON:-python}" -m graphllm command=report "report.runs=[$folder]" "run_dir=$folder/$1" \
    "${@:2}" ${report_overrides[@]+"${report_overrides[@]}"} | sed -n '/^Summary$/,$p'
}
