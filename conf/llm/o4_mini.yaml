# OpenAI has retired this model. The preset reopens its runs; for new ones, see openai_reasoning.
_target_: graphllm.llm.api.OpenAIModel
model: o4-mini
context_window: 200000
max_new_tokens: 16384
temperature: null
top_p: null
reasoning_effort: medium
