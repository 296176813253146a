# @package _global_
# SmolLM2-135M on any data, paid the task's own grade.
defaults:
  - override /llm: smollm2_135m

train:
  reward: value # or correct, regraph, or the dotted path of a function
  turn_price: null # taken from an episode's reward for each turn
  token_price: null # and for each token, read or written
  judge: null # whether to evaluate the models at the end; null does if anything is held out
  holdout:
    encoders: [] # judged, and never trained on
    sizes: [] # likewise, each with verdicts of its own
    limit: 100 # questions of each task
    split: test # val while you tune; the training is the same
  copies: format # what counts as a copy of the graph; string is the ReGraph paper's rule
  lora_rank: null # null trains all weights
  dtype: float32 # of the weights; a GPU computes in bfloat16 either way
  optimizer: adamw_torch_fused # adamw_8bit needs bitsandbytes, and no FSDP
  activation_checkpointing: false # less memory, more time
  max_prompt_tokens: 4096 # a longer prompt is refused, never cut
  save_steps: 20
  trial: false # take two steps of each stage, to measure time and memory
  estimate_gpus: null # estimate memory and disk for this many GPUs of 80 GB, and stop
  check_fit: true # refuse a run that cannot fit
  fsdp: false # shard the weights; auto does so on GPUs under torchrun
  warmup:
    steps: 100 # 0 skips a stage
    batch_size: 4
    accumulation: 1
    learning_rate: 2.0e-4
    rewrite_share: 0.5 # of examples that ask only for a rewrite, if the reward includes one
    stop_at_reward: null # end once sampled validation replies earn this; in one process
    check_steps: 100
    expert: null # who plays a solver's episodes: null is ours, own is the model, or a function
    max_turns: null # learn only from episodes that are this short
    trainer: {} # any other field of TRL's config, as +train.warmup.trainer.max_grad_norm=0.5
  grpo:
    steps: 40
    epochs: 1 # where steps is null
    batch_size: 4
    accumulation: 1
    group_size: 4 # it must divide batch_size x accumulation x processes
    learning_rate: 5.0e-6
    temperature: 1.0
    beta: 0.0 # the weight of the KL term
    vllm: false
    trainer: {}
