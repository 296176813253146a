"""Colour words for ordered labels (CL-OWL, Algorithm 2)."""

from bisect import bisect_right
from collections.abc import Mapping
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from pydantic import Field, model_validator

from graphllm.core.errors import UserError
from graphllm.core.presets import Configured, checking, load_preset

if TYPE_CHECKING:
    from torch import Tensor

MAX_HUE = 180


class Palette(Configured):
    """Names for bands of hue. Band i begins at `starts[i]`; without `starts` all are equal."""

    names: tuple[str, ...] = Field(min_length=1)
    starts: tuple[float, ...] | None = None

    @model_validator(mode="after")
    def _check_starts(self) -> Self:
        starts = self._starts
        if len(starts) != len(self.names):
            raise UserError(
                f"The palette has {len(self.names)} names and {len(starts)} starts; give one "
                "start for each name, or starts=null for equal bands."
            )
        if starts[0] != 0 or starts[-1] > MAX_HUE or any(a >= b for a, b in pairwise(starts)):
            raise UserError(
                f"The palette's starts are {list(starts)}; make them rise from 0 to at most "
                f"{MAX_HUE}."
            )
        return self

    @cached_property
    def _starts(self) -> tuple[float, ...]:
        if self.starts is not None:
            return self.starts
        return tuple(MAX_HUE * band / len(self.names) for band in range(len(self.names)))

    def name(self, label: int, span: int) -> str:
        """The colour of `label` in a graph whose labels run from 0 to `span`."""
        return self.names[bisect_right(self._starts, MAX_HUE * label / max(1, span)) - 1]


PaletteLike = Palette | Mapping[str, Any] | str | Path


def as_palette(palette: PaletteLike) -> Palette:
    """Accept a palette, its fields, the name of one in conf/palette/, or a YAML file."""
    if isinstance(palette, str | Path):
        palette = load_preset("palette", palette)
    with checking("palette"):
        return Palette.model_validate(palette)


def color_names(
    labels: "Tensor", batch: "Tensor | None" = None, *, palette: PaletteLike = "paper"
) -> list[str]:
    """Name each label by its hue, 180 * (label - min) / max(1, max - min) within its graph.

    Args:
        labels: [N] as `ordered_wl` returns them.
        batch: [N] the graph of each node. Default: one graph.
        palette: the name of a palette in conf/palette/, a YAML file, or a mapping of its fields.
    """
    # Imported here, since checking a palette must not load torch.
    from graphllm.wl.edges import as_graph_ids, as_tensor, check_graph_ids

    name = cache(as_palette(palette).name)
    labels = as_tensor(labels, "labels")
    if labels.dim() != 1:
        raise UserError(f"labels has shape {list(labels.shape)}; give one label for each node.")
    labels = labels if labels.is_floating_point() else labels.long()
    batch = labels.new_zeros(len(labels)).long() if batch is None else as_graph_ids(batch)
    batch = batch.to(labels.device)
    if batch.shape != labels.shape:
        raise UserError(f"batch has shape {list(batch.shape)}; give one graph id for each label.")
    if len(labels) == 0:
        return []
    last = int(batch.max())
    check_graph_ids(int(batch.min()), last, len(batch))
    per_graph = labels.new_zeros(last + 1)
    low, high = (
        per_graph.scatter_reduce(0, batch, labels, extreme, include_self=False)[batch]
        for extreme in ("amin", "amax")
    )
    return list(map(name, (labels - low).tolist(), (high - low).tolist()))
