# Set llm.model. Reasoning models reject sampling values, and hidden reasoning counts as output.
_target_: graphllm.llm.api.OpenAIModel
max_new_tokens: 16384
temperature: null
top_p: null
reasoning_effort: medium
