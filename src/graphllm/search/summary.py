"""The content of search.json, and the winner's preset."""

from collections.abc import Iterator
from statistics import NormalDist
from typing import Any

import numpy as np
import yaml

from graphllm.analysis.intervals import CONFIDENCE
from graphllm.analysis.results import Results
from graphllm.config.objects import PYTHON_OBJECT, as_text
from graphllm.config.search import WINNER
from graphllm.run.experiment import Experiment
from graphllm.search.halving import Outcome
from graphllm.search.planning import SearchPlan
from graphllm.search.screening import Admitted

_WORDS_OF_BASELINES = ("graphtext", "llaga", "ofa")


def summarize(
    plan: SearchPlan, winner: Admitted, outcome: Outcome | None, requests: int
) -> dict[str, Any]:
    """All but the verdict. There is no `outcome` where a single candidate was left."""
    screening = plan.screening
    [example] = screening.requests(winner.solver, plan.instances[:1]).values()
    return {
        "best": winner.candidate.settings,
        "best_levels": _level_names(winner),
        "requests": requests,
        "comparison": None,
        # Within the run's folder. Its grandparent is a folder for --config-dir.
        "preset": f"presets/{'solver' if winner.candidate.retrieval else 'encoder'}/{WINNER}.yaml",
        "prompt": str(example),
        "candidates": len(screening.admitted),
        "dropped": dict(screening.dropped.most_common()),
        "instances": len(set(outcome.scores.instance.tolist())) if outcome else 0,
        "rounds": [vars(one) for one in plan.rounds],
        "effects": list(_effects(plan, outcome)) if outcome else [],
        "ranking": _ranking(plan, outcome) if outcome else [],
    }


def verdict_on_winner(results: Results, against: str | None) -> dict[str, Any] | None:
    """Its entry of `comparisons` in metrics.json. Several tasks are pooled, as in the search."""
    if results.runs[0].num_missing:
        return None
    pooled = Results(results.runs, against=against, metric="accuracy", rows=["arm"], columns=[])
    section = pooled.sections[0]
    own = (one for one in section.comparisons if one["arm"] == WINNER)
    return next((one for one in own if one["metric"] == section.metric), None)


def preset_text(experiment: Experiment, plan: SearchPlan, winner: Admitted) -> str:
    """It holds its palette, WL rounds and words, and so gives the same prompts under others."""
    spec = plan.candidates.definition(winner.candidate)
    settings, around = dict(spec.settings), experiment.prompt_settings(WINNER, spec)
    settings.pop(PYTHON_OBJECT, None)
    words = {
        key: value
        for key, value in around.prompt.items()
        if key.partition(".")[0] not in _WORDS_OF_BASELINES
    }
    palette = {"palette": settings.pop("palette")} if "palette" in settings else {}
    if winner.candidate.retrieval:
        own = experiment.settings.palette.model_dump(mode="json")
        settings["encoder"] = settings["encoder"] | {"palette": own}
    preset = settings | {"hops": around.hops, "wl": {"rounds": around.wl.rounds}}
    preset |= palette | {"prompt": _nested(words)}
    text = yaml.safe_dump({WINNER: as_text(preset)}, sort_keys=False, allow_unicode=True, width=100)
    return f"# The winner of a search by graphllm.\n{text}"


def _nested(flat: dict[str, Any]) -> dict[str, Any]:
    nested: dict[str, Any] = {}
    for key, value in flat.items():
        *path, last = key.split(".")
        section = nested
        for name in path:
            section = section.setdefault(name, {})
        section[last] = value
    return nested


def _level_names(entry: Admitted) -> dict[str, str]:
    return {factor: level.name for factor, level in entry.candidate.levels.items()}


def _effects(plan: SearchPlan, outcome: Outcome) -> Iterator[dict[str, Any]]:
    codes: dict[object, int] = {}
    clusters = np.array([codes.setdefault(one.cluster, len(codes)) for one in plan.instances])
    reach = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    found = outcome.model.level_effects(clusters)
    for (factor, levels), effects in zip(plan.candidates.factors.items(), found, strict=True):
        for place, (effect, error) in effects.items() if len(effects) > 1 else ():
            ends = np.clip([effect - reach * error, effect + reach * error], -1, 1)
            yield {
                "factor": factor,
                "level": levels[place].name,
                "effect": round(effect, 6),
                "effect_ci": ends.round(6).tolist(),
            }


def _ranking(plan: SearchPlan, outcome: Outcome) -> list[dict[str, Any]]:
    """A candidate is on the front if every other has longer prompts or a lower estimate."""
    admitted, accuracy = plan.screening.admitted, outcome.model.accuracy.round(6)
    replies = np.bincount(outcome.scores.candidate, minlength=len(admitted))
    front, highest = set(), -np.inf
    for place in sorted(outcome.ranking, key=lambda one: (admitted[one].tokens, -accuracy[one])):
        if accuracy[place] > highest:
            front.add(place)
            highest = accuracy[place]
    return [
        {
            "name": admitted[place].candidate.name,
            "estimate": float(accuracy[place].clip(0, 1)),
            "replies": int(replies[place]),
            "prompt_tokens": round(admitted[place].tokens, 1),
            "on_front": place in front,
        }
        for place in outcome.ranking
    ]
