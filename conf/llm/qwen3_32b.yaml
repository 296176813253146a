# It fits one H100.
model: Qwen/Qwen3-32B
thinking: false
