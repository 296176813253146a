"""What the released encoders share: each is a `ComposedEncoder` under settings of its own."""

from abc import abstractmethod
from collections.abc import Set

from graphllm.aspects import Aspect
from graphllm.encoders.base import Encoder
from graphllm.encoders.composed import ComposedEncoder
from graphllm.encoders.wording import Wording
from graphllm.presets import Configured


class PresetEncoder(Encoder, Configured):
    """Takes its legend from `composed`, and has `composed` write its text."""

    @property
    @abstractmethod
    def composed(self) -> ComposedEncoder:
        """The parts that this encoder's settings stand for."""

    @property
    def uses_wl(self) -> bool:
        return self.composed.uses_wl

    @property
    def shows(self) -> Set[Aspect]:
        # A subclass that writes its own text may leave the weights out, so it has to claim them.
        writer = type(self).write.__module__
        return {*super().shows, "weights"} if writer.startswith("graphllm.") else super().shows

    def legend(self, wording: Wording) -> str:
        return self.composed.legend(wording)

    def explain(self, aspect: Aspect, wording: Wording) -> str:
        # The papers' prompts have no sentence on direction, and they stay as they are.
        return "" if aspect == "direction" else self.composed.explain(aspect, wording)
