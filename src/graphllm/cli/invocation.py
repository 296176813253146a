"""An experiment as the command line gives it."""

import re
from collections.abc import Sequence

from hydra.core.global_hydra import GlobalHydra
from omegaconf import DictConfig

from graphllm.cli.hydra_support.mistakes import refuse_merged_presets
from graphllm.config.arms import refuse_repeated_names
from graphllm.core.composing import Composer
from graphllm.run.experiment import Experiment


def typed_experiment(config: DictConfig, overrides: list[str]) -> Experiment:
    """Some mistakes show only in the overrides as they were typed."""
    refuse_merged_presets(overrides)
    experiment = Experiment.of(
        config,
        composer := Composer(GlobalHydra.instance().config_loader().get_search_path()),
        overrides=overrides,
        tasks_are_chosen=any(re.match(r"\+*task=", item) for item in overrides),
        address_is_typed=any(re.match(r"\+*llm\.base_url=", item) for item in overrides),
    )
    refuse_repeated_names(_added_arms(overrides, composer))
    return experiment


def _added_arms(overrides: Sequence[str], composer: Composer) -> list[str]:
    """Every +arms.NAME and the experiment's own: Hydra merges repeats, so the config hides them."""
    added = [match[1] for item in overrides if (match := re.match(r"\+arms\.([^.=]+)=", item))]
    if not added:
        return []
    others = [item for item in overrides if not re.match(r"\W*arms\.", item)]
    return [*added, *composer.config(others).arms]
