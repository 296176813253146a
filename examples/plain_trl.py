"""GRPO with TRL alone, on graphllm's prompts and verifier: python plain_trl.py [MODEL] [STEPS]"""

import sys

import torch
from trl import GRPOConfig, GRPOTrainer

from graphllm import make_dataset, score


def reward(completions: list, instance: list[str], **_: object) -> list[float]:
    pairs = zip(completions, instance, strict=True)
    return [score(reply[-1]["content"], asked).value for reply, asked in pairs]


model = sys.argv[1] if len(sys.argv) > 1 else "HuggingFaceTB/SmolLM2-135M-Instruct"
steps = int(sys.argv[2]) if len(sys.argv) > 2 else 100
prompts = make_dataset(task=["neighbors", "route"], encoder=["edge_list", "cl_owl"])

gpu = torch.cuda.is_available()
config = GRPOConfig("runs/plain_trl", max_steps=steps, use_cpu=not gpu, bf16=gpu)
config.max_completion_length = 64
trainer = GRPOTrainer(model, reward_funcs=reward, args=config, train_dataset=prompts)
trainer.train()
trainer.save_model()
