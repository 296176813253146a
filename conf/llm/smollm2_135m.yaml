model: HuggingFaceTB/SmolLM2-135M-Instruct
max_new_tokens: 256
