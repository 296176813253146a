"""`edges`, `labels` and `palette`: one-word ablations of the CL-OWL paper's presets."""

from collections.abc import Mapping
from typing import Any

from graphllm.core.errors import UserError

COMPOSED = "graphllm.encoders.composed.ComposedEncoder"
SHUFFLED_LABELS = {"_target_": "graphllm.encoders.parts.annotations.Placebo", "of": "wl_labels"}
_COLORS = ("wl_colors", "placebo")


def spelled_out(preset: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """The changes to `preset`, with each shorthand as the `layout` or `annotations` it means."""
    changes = dict(changes)
    if preset.get("_target_") != COMPOSED or preset.get("direction") != "dropped":
        return changes
    if "edges" in changes and "layout" not in changes:
        changes["layout"] = changes.pop("edges")
    if "annotations" in changes or changes.keys().isdisjoint(["labels", "palette"]):
        return changes

    before = list(preset.get("annotations") or ())
    label = SHUFFLED_LABELS if "placebo" in before else "wl_labels"
    color = "placebo" if "placebo" in before else "wl_colors"
    has_labels = changes.pop("labels", label in before)
    if not isinstance(has_labels, int) or has_labels not in (True, False):
        raise UserError(f"labels={has_labels!r} is not valid; give true or false.")
    has_colors = changes["palette"] is not None if "palette" in changes else color in before
    others = [one for one in before if one not in (label, color)]
    return changes | {"annotations": [label] * has_labels + [color] * has_colors + others}


def lacks_palette(settings: Mapping[str, Any]) -> bool:
    """Whether an encoder writes colours and names no palette, so that it needs the run's."""
    if settings.get("_target_") != COMPOSED or settings.get("palette") is not None:
        return False
    given = settings.get("annotations")
    return any(one in _COLORS for one in (given if isinstance(given, list) else [given]))
