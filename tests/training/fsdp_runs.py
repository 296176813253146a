"""The runs of test_fsdp.py. Two processes take them all in turn, as starting one is slow.

torchrun --nproc_per_node=2 -m tests.training.fsdp_runs OVERRIDES
"""

import json
import os
import shutil
import sys
from collections import Counter
from pathlib import Path

import pytest
from torch.utils._python_dispatch import TorchDispatchMode
from trl import GRPOTrainer

from graphllm.__main__ import main
from graphllm.training import sharding
from graphllm.training.monitor import Monitor
from tests.support.fsdp_on_cpu import allow_fsdp_on_cpu

SETTINGS = sys.argv[1:]


class CountOperations(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.counts = Counter()

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        self.counts[operation.name()] += 1
        return operation(*args, **kwargs or {})


def train(name, *overrides, bfloat16=True):
    """Write what the run did to NAME-RANK.json, and copy its folder in each stage's last step."""
    record = {"steps": [], "rollouts": [], "gradients": []}
    generate, backward = GRPOTrainer._generate_single_turn, GRPOTrainer.training_step

    def counted_rollout(trainer, *args, **kwargs):
        with CountOperations() as seen:
            result = generate(trainer, *args, **kwargs)
        record["rollouts"].append(
            {
                "tokens": max(map(len, result[0])),
                "collectives": {op: n for op, n in seen.counts.items() if "c10d" in op},
                "weights": kinds(trainer.model.parameters()),
            }
        )
        return result

    def inspected_batch(trainer, *args, **kwargs):
        loss = backward(trainer, *args, **kwargs)
        record["gradients"].append(kinds(weight.grad for weight in trainer.model.parameters()))
        return loss

    def end_step(monitor, args, state, control, **_):
        stage = Path(args.output_dir).name
        record["steps"].append(f"{stage} {state.global_step}")
        if state.global_step == state.max_steps and state.is_world_process_zero:
            shutil.copytree(name, f"{name}-in-{stage}")

    with pytest.MonkeyPatch.context() as patch:
        allow_fsdp_on_cpu(patch, bfloat16)
        patch.setattr(GRPOTrainer, "_generate_single_turn", counted_rollout)
        patch.setattr(GRPOTrainer, "training_step", inspected_batch)
        patch.setattr(Monitor, "on_step_end", end_step)
        patch.setattr(sys, "argv", ["graphllm", *SETTINGS, *overrides, f"run_dir={name}"])
        main()
    Path(f"{name}-{os.environ['RANK']}.json").write_text(json.dumps(record))


def kinds(tensors):
    return sorted({type(tensor).__name__ for tensor in tensors})


def run_all():
    train("full")
    train("full-in-grpo")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sharding, "SHARDS", sharding.WHOLE)  # as graphllm 0.1.0 saved checkpoints
        train("whole", "train.grpo.steps=0")
    train("whole-in-warmup", "train.grpo.steps=0")

    lora = ["train.lora_rank=4", "llm.model=tied", "train.warmup.steps=0"]
    train("lora", *lora)
    train("lora-in-grpo", *lora)

    episodes = ["solver=tools", "task=node_degree", "train.reward=value", "prompt=default"]
    episodes += ["train.max_prompt_tokens=3000", "llm.max_new_tokens=90", "train.warmup.steps=1"]
    train("episodes", *episodes, "train.grpo.steps=1")

    # Adam would blow a rounding error in a small gradient up to a whole step.
    exact = ["train.optimizer=sgd", "train.grpo.learning_rate=0.1", "llm.model=tied"]
    exact += ["train.warmup.steps=0", "train.grpo.steps=2"]
    train("sharded", *exact, bfloat16=False)
    train("replicated", *exact, "train.fsdp=false", bfloat16=False)


if __name__ == "__main__":
    run_all()
