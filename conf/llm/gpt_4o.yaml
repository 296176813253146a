_target_: graphllm.llm.api.OpenAIModel
model: gpt-4o
context_window: 128000
max_new_tokens: 2048
