# vLLM, or any server with OpenAI's chat API. Set llm.model to the name that it serves.
_target_: graphllm.llm.api.ServerModel
base_url: http://localhost:8000/v1
concurrency: 32
