# OpenAI shuts this model down on 2027-01-14. For new runs, see gpt_5_4_mini.
_target_: graphllm.llm.api.OpenAIModel
model: gpt-4o
context_window: 128000
max_new_tokens: 2048
