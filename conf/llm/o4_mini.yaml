# A reasoning model. These reject sampling values, and their hidden reasoning counts as output.
_target_: graphllm.llm.api.OpenAIModel
model: o4-mini
context_window: 200000
max_new_tokens: 16384
temperature: null
top_p: null
reasoning_effort: medium
