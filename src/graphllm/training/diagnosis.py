"""Why a GRPO run is not learning, from the last steps of its log."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

WINDOW = 10
NO_VARIANCE = "frac_reward_zero_std"
CUT_OFF = "completions/clipped_ratio"
ACCURACY = "accuracy"
REWRITE_SCORE = "rewrite_score"
REWARD_SECONDS = "reward_seconds"
VALIDATION_REWARD = "validation_reward"

_VLLM_RATIO = "sampling/importance_sampling_ratio/mean"
_VLLM_TOLERANCE = 0.1

Step = Mapping[str, float]


def mean_of(key: str, steps: Sequence[Step]) -> float | None:
    values = [step[key] for step in steps if key in step]
    return fmean(values) if values else None


def diagnose(steps: Sequence[Step]) -> Iterator[tuple[str, str]]:
    """Yield the name of each problem that `steps` show, and a line with its cause and fix."""
    span = f"In the last {len(steps)} steps"
    cut_off = mean_of(CUT_OFF, steps) or 0
    if cut_off > 0.5:
        yield (
            "cut_off",
            f"{span} {cut_off:.0%} of the completions were cut off before they ended; raise "
            "llm.max_new_tokens, or teach shorter replies with train.warmup.steps.",
        )
    if mean_of(NO_VARIANCE, steps) == 1:
        yield (
            "no_variance",
            f"{span} no group's rewards varied, so the reward gave no gradient: {_cause(steps)}.",
        )
    ratio = mean_of(_VLLM_RATIO, steps)
    if ratio is not None and abs(ratio - 1) > _VLLM_TOLERANCE:
        yield (
            "vllm_mismatch",
            f"{span} the trained model gave vLLM's tokens {ratio:.2f} times vLLM's probability, "
            "which distorts the gradient; give both one dtype, or set train.grpo.vllm=false.",
        )


def _cause(steps: Sequence[Step]) -> str:
    if mean_of("reward", steps) == 1:
        return "every completion earns the whole reward; use larger data.sizes"
    if mean_of(ACCURACY, steps) == 0:
        return "no answer was right; raise train.warmup.steps, or use a larger model"
    if mean_of("reward", steps) == 0 and mean_of(REWRITE_SCORE, steps) == 0:
        return (
            "some answers were right, but no reply rewrote the graph in another format; raise "
            "train.warmup.steps, or set train.reward=value"
        )
    return "the completions of a group are alike; raise train.grpo.temperature or group_size"
