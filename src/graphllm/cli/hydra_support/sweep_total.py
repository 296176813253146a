"""What previews would cost, added up for one job and over a sweep."""

import json
import uuid
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from hydra.experimental.callback import Callback
from omegaconf import DictConfig

from graphllm.core.files import write_atomically


class Charge(NamedTuple):
    """One request: its prompt, its longest reply, and its cost with no reply and with that one."""

    prompt_tokens: int
    most_completion_tokens: int
    least_cost: float | None
    most_cost: float | None


def total(charges: Collection[Charge]) -> dict[str, Any]:
    """The sums. A cost is None where no request has a price."""
    sums: dict[str, Any] = {"requests": len(charges)}
    for field in Charge._fields:
        values = [value for charge in charges if (value := getattr(charge, field)) is not None]
        sums[field] = sum(values) if values or not charges else None
    return sums


def describe_charges(charges: Collection[Charge]) -> str:
    sums = total(charges)
    text = (
        f"{sums['requests']:,} requests, {sums['prompt_tokens']:,} prompt tokens, at most "
        f"{sums['most_completion_tokens']:,} completion tokens"
    )
    if sums["least_cost"] is None:
        return f"{text}. For a cost, set llm.input_price and llm.output_price."
    unpriced = sum(charge.least_cost is None for charge in charges)
    note = f" ({unpriced:,} requests have no price)" if unpriced else ""
    return f"{text}. Cost: ${sums['least_cost']:,.4f} to ${sums['most_cost']:,.4f}{note}."


def save_for_sweep(sweep_dir: Path, charges: dict[str, Charge]) -> None:
    # Through files, since a launcher may run each job in a process of its own.
    write_atomically(sweep_dir / f"preview-{uuid.uuid4().hex}.json", [json.dumps(charges)])


class PreviewTotal(Callback):
    """Prints the total of a sweep's previews. A request that several jobs share is paid once."""

    def on_multirun_end(self, config: DictConfig, **kwargs: Any) -> None:
        files = list(Path(config.hydra.sweep.dir).glob(f"preview-{'[0-9a-f]' * 32}.json"))
        charges: dict[str, Charge] = {}
        for file in files:
            charges |= {key: Charge(*row) for key, row in json.loads(file.read_bytes()).items()}
            file.unlink()
        if files:
            print(f"\nTotal of {len(files)} jobs: {describe_charges(charges.values())}")
