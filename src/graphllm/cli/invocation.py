"""A job as the command line gives it."""

import re
from collections.abc import Sequence
from pathlib import Path

from hydra.core.global_hydra import GlobalHydra
from omegaconf import DictConfig

from graphllm.cli.hydra_support.mistakes import refuse_merged_presets
from graphllm.config.arms import refuse_repeated_names
from graphllm.core.composing import Composer
from graphllm.run.job import Job


class Invocation(Job):
    """Keeps the overrides as they were typed, since some mistakes show only in those."""

    def __init__(
        self, config: DictConfig, overrides: list[str], sweep_dir: Path | None = None
    ) -> None:
        refuse_merged_presets(overrides)
        composer = Composer(GlobalHydra.instance().config_loader().get_search_path())
        chosen = any(re.match(r"\+*task=", item) for item in overrides)
        typed = any(re.match(r"\+*llm\.base_url=", item) for item in overrides)
        super().__init__(
            config, composer, sweep_dir=sweep_dir, tasks_are_chosen=chosen, address_is_typed=typed
        )
        refuse_repeated_names(_added_arms(overrides, composer))
        self.overrides = overrides


def _added_arms(overrides: Sequence[str], composer: Composer) -> list[str]:
    """Every +arms.NAME and the experiment's own: Hydra merges repeats, so the config hides them."""
    added = [match[1] for item in overrides if (match := re.match(r"\+arms\.([^.=]+)=", item))]
    if not added:
        return []
    others = [item for item in overrides if not re.match(r"\W*arms\.", item)]
    return [*added, *composer.config(others).arms]
