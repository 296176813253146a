# @package _global_
# The ReGraph paper's recipe, for four H100s. It has not been run at this size.
defaults:
  - override /llm: qwen3_8b_thinking

train:
  reward: regraph
  turn_price: null
  token_price: null
  judge: null # whether to evaluate the models at the end; null does if anything is held out
  holdout:
    encoders: []
    sizes: []
    limit: 100
    split: test
  copies: format
  lora_rank: null
  dtype: float32 # in bfloat16, most updates at this learning rate would round away
  optimizer: adamw_torch_fused # the paper's 8-bit AdamW cannot be sharded
  activation_checkpointing: true
  max_prompt_tokens: 1024
  save_steps: 20
  trial: false
  estimate_gpus: null
  check_fit: true
  fsdp: auto # on GPUs under torchrun
  warmup: # the paper has none
    steps: 0
    batch_size: 2
    accumulation: 2
    learning_rate: 1.0e-5
    rewrite_share: 0.5
    stop_at_reward: null
    check_steps: 100
    expert: null
    max_turns: null
    trainer: {}
  grpo:
    steps: null
    epochs: 1
    batch_size: 2
    accumulation: 2
    learning_rate: 1.0e-6
    temperature: 0.6
    # The paper gives neither. A group of 4 fits any number of GPUs; 0.04 is the original GRPO's.
    group_size: 4
    beta: 0.04
    vllm: false
    trainer: {}
