# @package _global_
# SmolLM2-135M on small trees. small.yaml explains each key.
defaults:
  - override /llm: smollm2_135m

data:
  sizes: [8]
  per_size: 5000 # 500 of them for training

llm:
  max_new_tokens: 128

train:
  reward: regraph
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
  save_steps: 20
  trial: false
  estimate_gpus: null
  check_fit: true
  fsdp: false
  warmup:
    steps: 400
    batch_size: 4
    accumulation: 1
    learning_rate: 2.0e-4
    rewrite_share: 0.6
    stop_at_reward: null
    check_steps: 100
    expert: null
    max_turns: null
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
