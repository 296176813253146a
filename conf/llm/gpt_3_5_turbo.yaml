_target_: graphllm.llm.api.OpenAIModel
model: gpt-3.5-turbo
context_window: 16385
max_new_tokens: 2048
