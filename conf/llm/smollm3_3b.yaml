# A small model with native tool calls. On a CPU it takes 12 GB.
model: HuggingFaceTB/SmolLM3-3B
thinking: false
max_new_tokens: 256
