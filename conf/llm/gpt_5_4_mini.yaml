# A dated snapshot, so the weights never change. It takes a temperature only without reasoning.
_target_: graphllm.llm.api.OpenAIModel
model: gpt-5.4-mini-2026-03-17
name: gpt-5.4-mini
max_new_tokens: 2048
reasoning_effort: none
