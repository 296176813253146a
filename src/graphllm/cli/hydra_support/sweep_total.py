"""What previews would cost, added up for one job and over a sweep."""

import json
import uuid
from collections.abc import Collection
from pathlib import Path
from typing import Any

from hydra.experimental.callback import Callback
from omegaconf import DictConfig

from graphllm.core.files import write_atomically
from graphllm.run.charges import Charge, total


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
