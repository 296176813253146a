# The ReGraph paper's model and reply length, sampled as Qwen advises for its thinking mode.
model: Qwen/Qwen3-8B
thinking: true
max_new_tokens: 6144
temperature: 0.6
top_p: 0.95
top_k: 20
