# OpenAI has retired this model. The preset reopens its runs; for new ones, see gpt_5_4_mini.
_target_: graphllm.llm.api.OpenAIModel
model: gpt-3.5-turbo
context_window: 16385
max_new_tokens: 2048
