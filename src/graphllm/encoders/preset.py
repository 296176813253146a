"""What the released encoders share: each is a `ComposedEncoder` under settings of its own."""

from abc import abstractmethod
from collections.abc import Set

from pydantic import ConfigDict

from graphllm.core.aspects import Aspect
from graphllm.core.plug_ins import default_property, is_shipped
from graphllm.core.presets import Configured
from graphllm.encoders.base import Encoder
from graphllm.encoders.composed import ComposedEncoder
from graphllm.encoders.wording import Wording


class PresetEncoder(Encoder, Configured):
    """Takes its legend from `as_composed`, and has `as_composed` write its text."""

    model_config = ConfigDict(ignored_types=(default_property,))

    @property
    @abstractmethod
    def as_composed(self) -> ComposedEncoder:
        """The parts that this encoder's settings stand for."""

    @property
    def uses_wl(self) -> bool:
        return self.as_composed.uses_wl

    @default_property
    def shows(self) -> Set[Aspect]:
        # A subclass that writes its own text may leave the weights out, so it has to claim them.
        return {*super().shows, "weights"} if is_shipped(type(self).write) else super().shows

    def legend(self, wording: Wording) -> str:
        return self.as_composed.legend(wording)

    def legend_for_aspect(self, aspect: Aspect, wording: Wording) -> str:
        # The papers' prompts have no sentence on direction, and they stay as they are.
        return "" if aspect == "direction" else self.as_composed.legend_for_aspect(aspect, wording)
