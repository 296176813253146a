# @package _global_
# A Llama with random weights, small enough to learn a graph task in minutes on one core.
defaults:
  - override /llm: scratch

train:
  reward: value
  scratch: {hidden_size: 64, layers: 3, heads: 4}
  turn_price: null
  token_price: null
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
  max_prompt_tokens: 1024
  save_steps: 100
  trial: false
  estimate_gpus: null
  check_fit: true
  fsdp: false
  warmup:
    steps: 3000 # at most
    batch_size: 16
    accumulation: 1
    learning_rate: 1.5e-3
    rewrite_share: 0
    stop_at_reward: 0.2
    check_steps: 100
    expert: null
    max_turns: null
    trainer: {}
  grpo:
    steps: 80
    epochs: 1
    batch_size: 64
    accumulation: 1
    group_size: 8
    learning_rate: 3.0e-4
    temperature: 1.0
    beta: 0.0
    vllm: false
    trainer: {}
