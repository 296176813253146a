# @package _global_
# SmolLM2-135M on any data, paid the task's own grade. docs/training.md explains each key.
defaults:
  - override /llm: smollm2_135m

train:
  reward: value
  turn_price: null # taken from an episode's reward for each turn
  token_price: null # and for each token, read or written
  judge: null
  holdout:
    encoders: []
    sizes: []
    limit: 100
    split: test
  copies: format
  lora_rank: null
  dtype: float32
  optimizer: adamw_torch_fused
  activation_checkpointing: false
  max_prompt_tokens: 4096
  save_steps: 20
  trial: false
  estimate_gpus: null
  check_fit: true
  fsdp: false
  warmup:
    steps: 100
    batch_size: 4
    accumulation: 1
    learning_rate: 2.0e-4
    rewrite_share: 0.5
    stop_at_reward: null
    check_steps: 100
    expert: null # who plays a solver's episodes: null is ours, own is the model, or a function
    max_turns: null # learn only from episodes that are this short
    trainer: {}
  grpo:
    steps: 40
    epochs: 1
    batch_size: 4
    accumulation: 1
    group_size: 4
    learning_rate: 5.0e-6
    temperature: 1.0
    beta: 0.0
    vllm: false
    trainer: {}
