"""Compare the estimate of training's memory with the measured peak, and time the steps.

    python benchmarks/training_memory.py [--models 0.6B 1.7B] [--reply-tokens 200]
    python benchmarks/training_memory.py --models tiny --device cpu --reply-tokens 8

Each case takes two GRPO steps of train=paper on a random model of Qwen3's shape, in a process of
its own, with FSDP and without. It needs no network. The models run side by side, and 0.6B with
1.7B take about 60 GB of one GPU. Random models never stop, so every reply has the full length.
"""

import argparse
import logging
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parents[1]))  # for tests.support

FIELDS = ("hidden_size", "intermediate_size", "num_hidden_layers", "num_attention_heads")
FIELDS += ("num_key_value_heads", "head_dim", "vocab_size", "tie_word_embeddings")
SHAPES = {
    "tiny": (64, 192, 2, 4, 2, 16, 2_000, True),
    "0.6B": (1024, 3072, 28, 16, 8, 128, 151_936, True),
    "1.7B": (2048, 6144, 28, 16, 8, 128, 151_936, True),
    "4B": (2560, 9728, 36, 32, 8, 128, 151_936, True),
}
# Prompts of one length, so that two steps meet the longest.
RECIPE = [
    *("experiment=regraph_train", "train=paper", "train.grpo.steps=2", "train.trial=true"),
    *("task=node_count", "encoder=edge_list", "data.sizes=[48]", "data.vary_size=false"),
    "llm.thinking=null",
]


def save_random_model(name: str, folder: Path, device: str) -> None:
    import torch
    from transformers import Qwen3Config

    from tests.support.models import tiny_network, tiny_tokenizer

    shape = dict(zip(FIELDS, SHAPES[name], strict=True)) | {"max_position_embeddings": 40_960}
    with torch.device(device):
        model = tiny_network(Qwen3Config, initializer_range=0.02, dtype="bfloat16", **shape)
    model.cpu().save_pretrained(folder)
    tiny_tokenizer().save_pretrained(folder)
    torch.cuda.empty_cache()


def start_case(
    fsdp: bool, device: str, overrides: list[str], figures: Path | None
) -> subprocess.Popen[str]:
    """The process imports its packages, and then waits to be told its model's folder."""
    environment = {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
    if fsdp:  # what torchrun would set
        with socket.create_server(("127.0.0.1", 0)) as probe:
            environment |= {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(probe.getsockname()[1])}
        environment |= {"RANK": "0", "LOCAL_RANK": "0", "WORLD_SIZE": "1"}
        environment |= {"NCCL_SOCKET_IFNAME": "lo", "GLOO_SOCKET_IFNAME": "lo"}
    command = [sys.executable, __file__, "--worker", f"--device={device}"]
    command += [f"--figures={figures}"] if figures else []
    command += ["--set", *overrides, f"train.fsdp={fsdp}", f"llm.device={device}"]
    return subprocess.Popen(command, stdin=subprocess.PIPE, text=True, env=os.environ | environment)


class PhasePeaks:
    """The GPU's peaks of allocated and reserved bytes, between the trainer's own calls."""

    def __init__(self) -> None:
        from trl import GRPOTrainer

        from graphllm.training.monitor import Monitor

        self.allocated: dict[str, int] = {}
        self.reserved = 0
        self._end_with(Monitor, "on_train_begin", "loading")
        self._end_with(GRPOTrainer, "_generate", "rollout")
        self._end_with(GRPOTrainer, "_generate_and_score_completions", "KL")
        self._end_with(GRPOTrainer, "training_step", "backward")
        self._end_with(Monitor, "on_step_end", "optimizer")

    def _end_with(self, owner: type, method: str, phase: str) -> None:
        import torch

        original = getattr(owner, method)

        def measured(*args: object, **kwargs: object) -> object:
            result = original(*args, **kwargs)
            peak = torch.cuda.max_memory_allocated()
            self.allocated[phase] = max(peak, self.allocated.get(phase, 0))
            self.reserved = max(self.reserved, torch.cuda.max_memory_reserved())
            if torch.cuda.is_initialized():
                torch.cuda.reset_peak_memory_stats()
            return result

        setattr(owner, method, measured)


def measure_case(device: str, overrides: list[str], figures: Path | None) -> None:
    import torch
    from figures import report

    from graphllm.store.tracking import Tracker
    from graphllm.training.hardware import Hardware
    from graphllm.training.memory import MemoryEstimate
    from graphllm.training.recipe import plan_stages
    from graphllm.training.shape import ModelShape
    from graphllm.training.splits import training_data
    from tests.support.builders import experiment
    from tests.support.peak_memory import peak_cpu_bytes

    if device == "cpu" and "RANK" in os.environ:
        from pytest import MonkeyPatch  # noqa: PT013

        from tests.support.fsdp_on_cpu import allow_fsdp_on_cpu

        allow_fsdp_on_cpu(MonkeyPatch(), bfloat16=True)
    logging.getLogger("graphllm.training.monitor").setLevel(logging.ERROR)  # it earns no reward
    peaks = PhasePeaks()
    folder = Path(input())
    run = experiment(*RECIPE, *overrides, f"llm.model={folder}")
    train = run.settings.train
    backend = run.new_backend()
    [stage] = plan_stages(train, training_data(run), backend, folder / "checkpoints")
    shape, hardware = ModelShape.read(folder, folder.name), Hardware.of(backend.device)
    estimate = MemoryEstimate(shape, train, hardware, stage.size)

    seconds: list[float] = []

    def take_steps() -> None:
        seconds.extend(round(step["seconds"], 2) for step in stage.run(folder, None, Tracker()))

    if device == "cpu":
        peak = peak_cpu_bytes(take_steps)
    else:
        take_steps()
        peak = max(peaks.allocated.values())
    line = (
        f"{folder.name}, {'FSDP' if train.fsdp else 'no FSDP'}, {stage.size.prompt_tokens} + "
        f"{stage.size.reply_tokens} tokens, steps of {seconds} s: estimate / "
        f"allocated = {estimate.peak / 1e9:.2f} / {peak / 1e9:.2f} GB = {estimate.peak / peak:.2f}"
    )
    if device == "cuda":
        phases = (
            f"{phase} {size / 1e9:.2f} / {peaks.allocated[phase] / 1e9:.2f}"
            for phase, size in estimate.phases().items()
        )
        line += f"; reserved {peaks.reserved / 1e9:.2f} GB\n    {', '.join(phases)}"
        line += f"; loading {peaks.allocated['loading'] / 1e9:.2f}"
    print(line, flush=True)
    if figures:
        case = {"grpo": folder.name, "parameters": shape.parameters, "fsdp": train.fsdp}
        report(case | {"step_seconds": seconds, "peak_bytes": peak}, figures)
    if torch.distributed.is_initialized():
        torch.distributed.destroy_process_group()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--models", nargs="+", choices=SHAPES, default=["0.6B", "1.7B"])
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--reply-tokens", type=int, default=200)
    parser.add_argument("--set", nargs="*", default=[], help="further overrides of the recipe")
    parser.add_argument("--figures", type=Path, help="a file to add a JSON line to for each case")
    parser.add_argument("--worker", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.worker:
        measure_case(args.device, args.set, args.figures)
        return

    overrides = [f"llm.max_new_tokens={args.reply_tokens}", *args.set]
    cases = {
        name: [start_case(fsdp, args.device, overrides, args.figures) for fsdp in (True, False)]
        for name in args.models
    }

    def run_in_turn(folder: Path) -> None:
        for case in cases[folder.name]:
            case.communicate(f"{folder}\n")

    with TemporaryDirectory() as scratch, ThreadPoolExecutor() as pool:
        for name in reversed(args.models):  # the largest takes the longest
            save_random_model(name, Path(scratch, name), args.device)
            pool.submit(run_in_turn, Path(scratch, name))
    sys.exit(any(case.returncode != 0 for pair in cases.values() for case in pair))


if __name__ == "__main__":
    main()
