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
  metric: accuracy # or a list; verdicts follow it. docs/runs.md lists the metrics
  margin: 3 # in points; an interval within it gives the verdict equivalent
  # For command=report; command=sync takes its runs from here too
  runs: [] # run folders, folders above them, or a sweep's; [] is the run of these settings
  rows: null # any of model, arm, dataset, task, prompt, seed, size, family, distance, target
  columns: null
  order: [] # the arms, tasks, models or other labels that come first, in this order
  only: [] # show these labels, and no others of their kind; verdicts still allow for all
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

# Every preset in llm/ changes some of these.
llm:
  _target_: graphllm.llm.local.LocalModel
  model: null # a Hub name or a folder, or the server's name for it
  name: null # its label in tables
  revision: null # a Hub commit or branch; for a server or a function, any name for its weights
  same_weights: false # vouch that a server still has the weights of the folder's replies
  context_window: null # null is a local model's own; a prompt that leaves no room is too_long
  decoding: auto # generate, or score the options; auto scores classes and yes/no where it can
  max_new_tokens: 1024
  temperature: 0.0 # for an API, null leaves this or one of the next two out
  top_p: 1.0
  top_k: null
  thinking: null # a model that has this switch is refused until it is true or false
  # Local models
  device: auto
  dtype: auto # float32 on a CPU; on a GPU bfloat16, or float16 where it has none
  engine: null # or vllm, in place of our own
  gpus: null # spread the model over this many, or under vLLM run copies of one that fits fewer
  # The tokens in the key-value cache, halved whenever memory runs out. null is 80% of a GPU's
  # free memory, and on a CPU 2 GiB or 32,768 tokens.
  batch_tokens: null
  chat_template: null # Jinja text, or plain for a model that has none
  # API models
  base_url: null # null is $OPENAI_BASE_URL, or else OpenAI's
  api_key_env: null # the variable with the key; the same name with _URL may hold its address
  tokenizer: null # a Hub name or folder; null is tiktoken for OpenAI, and else a low estimate
  reasoning_effort: null
  extra_body: null # further fields of the request
  omit_fields: null # as [seed] for Gemini
  rename_fields: null # as {max_tokens: max_completion_tokens} for Azure's reasoning models
  concurrency: 8 # requests in flight; the first goes alone, so a bad key costs one
  max_retries: 6 # after Retry-After, or a wait that doubles from half a second
  timeout: 600 # seconds for a whole response, which may hold 64 MiB
  max_wait: 300 # the longest Retry-After to wait for
  input_price: null # in dollars for a million tokens
  cached_input_price: null # for those in the provider's cache; null is input_price
  output_price: null
  max_cost: null # in dollars, over all starts of the run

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
