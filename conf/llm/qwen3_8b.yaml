# With llm.thinking=true, raise llm.max_new_tokens to several thousand.
model: Qwen/Qwen3-8B
thinking: false
