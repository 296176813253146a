"""Time `score_options` beside a padded batch in plain transformers, and lm-eval if it is installed.

    python benchmarks/scoring.py [--model NAME] [--device cuda]

The prompts are random tokens: 450 shared, then 160 to 180 of their own. All run in float32.
"""

import argparse
import random
import time
from importlib.util import find_spec

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, PreTrainedModel

from graphllm.core.presets import load_preset
from graphllm.llm.scoring import score_options

SHARED, OWN = 450, (160, 180)
Scores = list[list[float]]


@torch.inference_mode()
def padded_batch(
    model: PreTrainedModel, prompts: list[list[int]], options: list[list[int]]
) -> Scores:
    """The cheapest plain way: a row for each distinct input, and logits only where needed."""
    inputs = sorted({tuple(option[:-1]) for option in options})
    rows = [[*prompt, *begun] for prompt in prompts for begun in inputs]
    width = max(map(len, rows))
    tokens = torch.tensor([[0] * (width - len(row)) + row for row in rows], device=model.device)
    mask = tokens.new_tensor([[0] * (width - len(row)) + [1] * len(row) for row in rows])
    logits = model(
        tokens,
        attention_mask=mask,
        position_ids=(mask.cumsum(1) - 1).clamp(min=0),
        logits_to_keep=max(map(len, options)),
        use_cache=False,
    ).logits
    log_probs = logits.log_softmax(-1).unflatten(0, (len(prompts), len(inputs)))
    return [
        [own[inputs.index(tuple(o[:-1])), range(-len(o), 0), o].sum().item() for o in options]
        for own in log_probs
    ]


def ours(model: PreTrainedModel, prompts: list[list[int]], options: list[list[int]]) -> Scores:
    found = score_options(model, prompts, [options] * len(prompts), batch_tokens=8192)
    return [scores for _, scores in sorted(found)]


def lm_eval(model: PreTrainedModel, prompts: list[list[int]], options: list[list[int]]) -> Scores:
    """Its `hf` backend, past the tokenizer, which the other two do not run either."""
    from lm_eval.models.huggingface import HFLM

    peer = HFLM(model, tokenizer=model.name_or_path, batch_size=16)
    asked = [(None, prompt, option) for prompt in prompts for option in options]
    scores = [score for score, _ in peer._loglikelihood_tokens(asked, disable_tqdm=True)]
    return torch.tensor(scores).view(len(prompts), -1).tolist()


def compare(
    model: PreTrainedModel, prompts: list[list[int]], options: list[list[int]], repeats: int
) -> str:
    methods = [ours, padded_batch, *([lm_eval] if find_spec("lm_eval") else [])]
    times, scores = {method: [] for method in methods}, {}
    # Taking turns spreads a shared machine's slow spells over all.
    for _ in range(repeats):
        for method, taken in times.items():
            start = time.perf_counter()
            scores[method] = torch.tensor(method(model, prompts, options))
            taken.append(time.perf_counter() - start)
    fast, *peers = map(min, times.values())
    difference = max((other - scores[ours]).abs().max() for other in scores.values())
    cells = [f"{peer:.1f} s ({peer / fast:.2f}x)" for peer in peers] + ["not installed"]
    return f"{fast:.1f} s | {cells[0]} | {cells[1]} | {difference:.0e}"


def main() -> None:
    parser = argparse.ArgumentParser(description="Benchmark likelihood scoring.")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--repeats", type=int, default=3, help="the best time of these counts")
    args = parser.parse_args()

    model = AutoModelForCausalLM.from_pretrained(args.model, dtype=torch.float32).to(args.device)
    tokenizer = AutoTokenizer.from_pretrained(args.model)
    rng, vocabulary = random.Random(0), range(100, len(tokenizer))
    prefix = rng.choices(vocabulary, k=SHARED)
    prompts = [prefix + rng.choices(vocabulary, k=rng.randint(*OWN)) for _ in range(16)]
    classes = load_preset("data", "cora")["class_names"]
    names = tokenizer(classes, add_special_tokens=False)["input_ids"]
    first_tokens = [name[:1] for name in names]

    print(f"{args.model}, {args.device}, {torch.get_num_threads()} threads\n")
    print("| prompts | options | graphllm | padded batch | lm-eval | largest difference |")
    print("|---" * 6 + "|")
    for count, label, options in [
        (8, "7 single tokens", first_tokens),
        (16, "7 single tokens", first_tokens),
        (2, "Cora's 7 class names", names),
    ]:
        row = compare(model, prompts[:count], options, args.repeats)
        print(f"| {count} | {label} | {row} |", flush=True)


if __name__ == "__main__":
    main()
