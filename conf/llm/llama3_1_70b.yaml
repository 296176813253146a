# Its weights take 141 GB, and its whole context 43 GB more, so it needs four H100s. Two hold it with
# llm.context_window=32768. Accept its licence on the Hub, and set HF_TOKEN.
model: meta-llama/Llama-3.1-70B-Instruct
engine: vllm
gpus: 4
