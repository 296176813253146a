defaults:
  - _self_
  - data: karate
  - task: node_class
  - encoder: cl_owl
  - solver: null
  - baseline: majority
  - palette: paper
  - prompt: default
  - llm: smollm2_360m
  - train: null
  - search: null
  - experiment: node_cls
  - override hydra/help: graphllm
  - override hydra/job_logging: plain

command: evaluate # or preview, stats, prepare, train, report, sync, ask, export, import, unimport
replies: null # for command=import: an engine's output file, a pattern, or a list of either
name: run # the first word of the default run_dir; each experiment sets its own
seed: 0 # for generation and training; data.seed draws the instances
limit: null # keep this many instances of each task, spread over families and sizes
repeats: 1 # replies to each prompt
stop_early: false # ask in five blocks, and stop each comparison once it is decided
from_run: null # a run's folder, whose instances and arms go to this llm
clarify: false # after a reply with no readable answer, ask once more for the answer line alone
variants: null # also ask about this many copies of each graph, renumbered and reordered

# Defaults for every task. One task can differ: task.max_flow.min_distance=1
min_distance: 3 # between the two nodes of a pair; an unreachable pair counts as far apart
connected: false # ask only about pairs that a path joins
balanced: false # take turns between yes and no

# Defaults for every encoder and solver. An arm can differ: +arms.near={encoder:tlg_a,hops:2}
hops: null # show only the nodes this near the query
shots: 0 # worked examples before the question
show_text: null # or target, all: whose text from data.text the prompt shows
text_words: 64 # of each text shown
wl:
  scope: sample # or graph: label the whole source graph once
  rounds: null # null refines until nothing changes
  device: auto
arms: {}
wordings: null # put every encoder to the instances in each of these presets of prompt/

# Defaults for the baselines that classify nodes
context: sample # they see what the prompts see; or graph: the whole graph, with training labels
text_encoder: sentence-transformers/all-MiniLM-L6-v2

# Also give the accuracy by family, size, distance, target, a feature of the graph (edges, density,
# mean_degree, components), or a column of your own questions.
breakdown: []
size_bins: null # the first size of each range; null keeps each size apart
distance_bins: null # the first distance of each range; null keeps each distance apart

ask: # for command=ask
  question: null # free text, in place of the task
  query: [] # the nodes to ask about, by name; [] draws them
  draw: null # a .png, .pdf or .svg file for the WL refinement, round by round

report:
  against: null # the arm, or for command=report the model, to compare with; null is the first
  metric: accuracy # or a list; verdicts follow it. docs/reports.md lists the metrics
  margin: 3 # in points; an interval within it gives the verdict equivalent
  # For command=report; command=sync takes its runs from here too
  runs: [] # run folders, folders above them, or a sweep's; [] is the run of these settings
  rows: null # any of model, arm, dataset, task, prompt, seed, size, family, distance, target
  columns: null
  order: [] # the arms, tasks, models or other labels that come first, in this order
  only: [] # show these labels, and no others of their kind
  names: null # for LaTeX and the page, as in {cl_owl: Ours}
  totals: false # add "all" to a size, family, distance, target or seed in the rows or columns
  intervals: true # show intervals, and deviations over seeds
  caption: null # makes table.tex a whole table environment, with this caption

run_dir: null # null gives runs/<name>-<data>-<model>-<hash of the settings that change results>
shard: # one part of an evaluation, in a subfolder of its own; command=report merges the parts
  index: null # from 0
  count: null
cache: true # share replies, embeddings and trained baselines between runs
cache_dir: ${oc.env:GRAPHLLM_CACHE,null} # null is the user's cache folder

data:
  root: ${oc.env:GRAPHLLM_DATA,null} # null is the user's cache folder
  seed: 0
  split: test # or val, for tuning; or train

# Every preset in llm/ changes some of these. docs/models.md explains each.
llm:
  _target_: graphllm.llm.local.LocalModel
  model: null
  name: null
  revision: null
  same_weights: false
  context_window: null
  decoding: auto
  max_new_tokens: 1024
  temperature: 0.0
  top_p: 1.0
  top_k: null
  thinking: null
  # Local models
  device: auto
  dtype: auto
  engine: null # or vllm, in place of our own
  gpus: null # spread the model over this many, or under vLLM run copies of one that fits fewer
  batch_tokens: null
  chat_template: null
  # API models
  base_url: null
  api_key_env: null
  tokenizer: null
  reasoning_effort: null
  extra_body: null
  omit_fields: null
  rename_fields: null
  concurrency: 8
  max_retries: 6
  timeout: 600
  max_wait: 300
  input_price: null
  cached_input_price: null
  output_price: null
  max_cost: null

wandb:
  mode: ${oc.env:WANDB_MODE,offline} # or disabled; online uploads the config, prompts and replies
  project: ${oc.env:WANDB_PROJECT,graphllm}
  entity: null

# Results go to run_dir, so Hydra keeps no folder of its own for a job.
hydra:
  job:
    name: graphllm
  output_subdir: null
  run:
    dir: .
  sweep:
    dir: runs/sweeps/${now:%Y-%m-%d_%H-%M-%S_%f}
    subdir: .
  callbacks:
    check_sweep:
      _target_: graphllm.cli.hydra_support.launching.CheckSweep
    preview_total:
      _target_: graphllm.cli.hydra_support.sweep_total.PreviewTotal
