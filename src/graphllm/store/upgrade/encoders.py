"""In run folders of format 1, most presets have classes and settings of their own."""

from collections.abc import Mapping
from typing import Any

from graphllm.encoders.shorthands import COMPOSED, SHUFFLED_LABELS

_DEFAULTS: dict[str, Any] = {
    "_target_": COMPOSED,
    "layout": "adjacency",
    "order": "given",
    "nodes": "own",
    "annotations": [],
    "palette": None,
    "direction": "explained",
    "quotes": "syntax",
    "seed": 0,
}


def upgraded_encoder(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Stored settings, resolved or not, as today's presets state them. Any others stay the same."""
    own = dict(settings)
    match own.pop("_target_", None):
        case "graphllm.encoders.structure.StructureEncoder":
            own["layout"] = own.pop("edges", "adjacency")
            is_shuffled = own.pop("shuffle", False)
            label, color = (
                (SHUFFLED_LABELS, "placebo") if is_shuffled else ("wl_labels", "wl_colors")
            )
            has_labels, has_colors = bool(own.pop("labels", False)), own.get("palette") is not None
            own["annotations"] = [label] * has_labels + [color] * has_colors
            return _DEFAULTS | own | {"direction": "dropped", "quotes": "separators"}
        case "graphllm.encoders.plain.FormatEncoder":
            own["layout"] = own.pop("format", None)
            return _DEFAULTS | own | {"direction": "written", "quotes": "in_graph"}
        case target if target == COMPOSED:
            return _DEFAULTS | own
    return dict(settings)
