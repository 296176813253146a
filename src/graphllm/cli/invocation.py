"""An experiment as the command line gives it."""

import re
from collections.abc import Sequence

from hydra.core.global_hydra import GlobalHydra
from omegaconf import DictConfig

from graphllm.config.arms import refuse_repeated_names
from graphllm.core.composing import Composer
from graphllm.core.errors import UserError
from graphllm.run.experiment import Experiment

SINGLE_CHOICES = ("experiment", "data", "llm", "palette", "prompt", "search", "train")


def typed_experiment(config: DictConfig, overrides: list[str]) -> Experiment:
    """Some mistakes show only in the overrides as they were typed."""
    _refuse_merged_presets(overrides)
    experiment = Experiment.of(
        config,
        composer := Composer(GlobalHydra.instance().config_loader().get_search_path()),
        overrides=overrides,
        tasks_are_chosen=any(re.match(r"\+*task=", item) for item in overrides),
        address_is_typed=any(re.match(r"\+*llm\.base_url=", item) for item in overrides),
    )
    refuse_repeated_names(_added_arms(overrides, composer))
    if experiment.settings.from_run is None:
        return experiment
    from graphllm.run.repeating import repeated  # which loads torch

    return repeated(experiment)


def _refuse_merged_presets(overrides: Sequence[str]) -> None:
    """Given a list, Hydra would merge these presets into one, in which the last wins."""
    for key, _, value in (override.partition("=") for override in overrides):
        if key in SINGLE_CHOICES and value.startswith("[") and "," in value:
            raise UserError(f"A run has one {key}; sweep with -m {key}={value.strip('[]')}.")


def _added_arms(overrides: Sequence[str], composer: Composer) -> list[str]:
    """Every +arms.NAME and the experiment's own: Hydra merges repeats, so the config hides them."""
    added = [match[1] for item in overrides if (match := re.match(r"\+arms\.([^.=]+)=", item))]
    if not added:
        return []
    others = [item for item in overrides if not re.match(r"\W*arms\.", item)]
    return [*added, *composer.config(others).arms]
