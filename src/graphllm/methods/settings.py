"""The settings that any encoder's arm has. Checking them does not import torch."""

from typing import Annotated, Any, Literal

from pydantic import NonNegativeInt, PositiveInt

from graphllm.core.affects import Affects
from graphllm.core.limits import MAX_SHOTS, at_most
from graphllm.core.presets import Configured

ShowText = Literal["target", "all"]
Shots = Annotated[NonNegativeInt, at_most(MAX_SHOTS, "shots")]


class WLSettings(Configured):
    """Which graph is labelled, for how many rounds, and on what."""

    scope: Literal["sample", "graph"] = "sample"
    rounds: NonNegativeInt | None = None
    device: Annotated[str, Affects.NOTHING] = "auto"


class PromptSettings(Configured):
    """What goes around an encoder's text."""

    prompt: dict[str, Any]
    hops: NonNegativeInt | None = None
    shots: Shots = 0
    wl: WLSettings = WLSettings()
    show_text: ShowText | None = None
    text_words: PositiveInt = 64
    unordered_blocks: bool = False  # see store/upgrade/config.py
