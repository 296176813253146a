"""How many bytes one process allocates in each phase of a training step."""

from dataclasses import dataclass

from graphllm.config.training import TrainSettings
from graphllm.training.hardware import Hardware
from graphllm.training.shape import ModelShape

# TRL's defaults: the tile in which it computes logits, and vLLM's share of a GPU.
_TILE_TOKENS, _TILE_WORDS = 4096, 32768
_VLLM_SHARE = 0.3
# Values kept for each weight, by a part of the optimizer's name. Others keep next to none.
_MOMENTS = {"ademamix": 3, "adam": 2, "lion": 1, "rmsprop": 1, "adagrad": 1}


@dataclass(frozen=True)
class StageSize:
    """A stage's number of steps, and its longest sequence."""

    name: str
    steps: int
    prompt_tokens: int
    reply_tokens: int

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.reply_tokens


class MemoryEstimate:
    """Counts tensors, in bytes. CUDA's own memory and the allocator's slack come on top.

    Attributes:
        trained_weights, optimizer_state: whole, as a checkpoint holds them.
        whole_model: the trained model, as it is exported.
    """

    def __init__(
        self, shape: ModelShape, train: TrainSettings, hardware: Hardware, stage: StageSize
    ) -> None:
        self._shape, self._train, self._hardware, self._stage = shape, train, hardware, stage
        self._settings = getattr(train, stage.name)
        self._sharded = hardware.shards(train)
        self._shards = hardware.processes if self._sharded else 1

        # Bytes of a value: as it is loaded, in a matrix product, and between the layers.
        self._stored = 4 if train.dtype == "float32" else 2
        self._computed = 2 if hardware.bfloat16 else self._stored
        self._passed_on = self._computed if self._sharded else self._stored

        trained = train.lora_rank * shape.lora_per_rank if train.lora_rank else shape.parameters
        in_float32 = train.lora_rank or (self._sharded and hardware.bfloat16)
        width = 4 if in_float32 else self._stored
        self.trained_weights = trained * width
        self.optimizer_state = self._optimizer_state(trained, width)
        self._frozen_weights = shape.parameters * self._stored if train.lora_rank else 0
        self.whole_model = self._frozen_weights or self.trained_weights
        self._gradients = self.trained_weights / self._shards
        self._has_kl_model = stage.name == "grpo" and train.grpo.beta > 0 and not train.lora_rank

    @property
    def peak(self) -> float:
        return max(self.phases().values())

    def phases(self) -> dict[str, float]:
        """The peak of each phase, from the second step on."""
        extra = {"backward": self._backward(), "optimizer": self._optimizer_step()}
        if self._has_kl_model:
            extra = {"KL": self._kl_forward()} | extra
        if self._stage.name == "grpo":
            extra = {"rollout": self._rollout()} | extra
        return {phase: self._resident() + size for phase, size in extra.items()}

    def _optimizer_state(self, trained: int, width: int) -> int:
        name = self._train.optimizer
        moments = next((count for part, count in _MOMENTS.items() if part in name), 0)
        if "8bit" not in name and "4bit" not in name:
            return moments * trained * width
        in_32_bits = 0 if self._train.lora_rank else self._shape.embedding
        return moments * (trained + 3 * in_32_bits)

    def _resident(self) -> float:
        total = self._frozen_weights + self.trained_weights + self.optimizer_state
        if self._has_kl_model:
            total += self._shape.parameters * self._passed_on
        if self._hardware.processes > 1 and not self._sharded:
            total += self.trained_weights  # DDP's buckets, a second copy of the gradients
        return total / self._shards

    def _rollout(self) -> float:
        shape, stage, grpo = self._shape, self._stage, self._train.grpo
        if grpo.vllm:
            share = grpo.trainer.get("vllm_gpu_memory_utilization", _VLLM_SHARE)
            return share * self._hardware.memory
        rows = grpo.batch_size * grpo.accumulation
        cache = rows * stage.tokens * 2 * shape.layers * shape.keys * self._passed_on
        weights = shape.parameters * self._computed if self._sharded else self._autocast_copies()
        return weights + cache + self._layer_without_gradients(rows * stage.prompt_tokens)

    def _kl_forward(self) -> float:
        weights = self._autocast_copies()
        if self._sharded:
            # TRL shards this model as one unit, which arrives in a buffer and is copied from it.
            weights = min(self._shards, 2) * self._shape.parameters * self._computed
        return weights + self._layer_without_gradients(self._batch_tokens)

    def _backward(self) -> float:
        shape, tokens = self._shape, self._batch_tokens
        one_layer = tokens * self._saved_for_a_token()
        kept = shape.layers * one_layer
        if self._train.activation_checkpointing:
            kept = shape.layers * tokens * shape.hidden * self._passed_on
        kept += self._autocast_copies()
        # Gradients take the place of activations, unless an earlier batch has left some.
        held = max(kept, self._gradients)
        if self._settings.accumulation > 1:
            held = kept + self._gradients
        if self._sharded:
            # The head, and two layers on their way in or out.
            held += (shape.embedding + 4 * shape.linear / shape.layers) * self._computed

        head_gradient = 0 if self._train.lora_rank else shape.embedding * (4 + 2)
        recomputed = one_layer if self._train.activation_checkpointing else 0
        return held + max(head_gradient + self._logits(), recomputed + one_layer / 4)

    def _logits(self) -> int:
        per_token = _TILE_WORDS * self._computed
        if self._hardware.kind != "GPU":
            # Without its Triton kernel, TRL makes about six float32 temporaries of a tile.
            per_token += 6 * 4 * min(_TILE_WORDS, self._shape.embedding // self._shape.hidden)
        return min(self._batch_tokens, _TILE_TOKENS) * per_token

    def _optimizer_step(self) -> float:
        # Unless it is fused, torch's AdamW makes a temporary of the weights' size on a GPU.
        unfused = self._train.optimizer == "adamw_torch" and self._hardware.kind == "GPU"
        return self._gradients * (2 if unfused else 1)

    @property
    def _batch_tokens(self) -> int:
        return self._settings.batch_size * self._stage.tokens

    def _autocast_copies(self) -> int:
        """Without FSDP, a forward pass keeps the bfloat16 copies that it makes of the weights."""
        needs_gradient = not self._train.lora_rank
        is_cast = self._passed_on > self._computed
        return self._shape.linear * self._computed if needs_gradient and is_cast else 0

    def _saved_for_a_token(self) -> int:
        """What one layer keeps for the backward pass. Norms work in float32."""
        shape, computed = self._shape, self._computed
        norms = (2 * shape.hidden + shape.queries + shape.keys) * (4 + self._passed_on)
        attention = (shape.hidden + 4 * shape.queries + self._stage.tokens) * computed
        feed_forward = (shape.hidden + 4 * shape.feed_forward) * computed
        return norms + attention + feed_forward

    def _layer_without_gradients(self, tokens: int) -> int:
        shape = self._shape
        return tokens * (
            4 * shape.hidden * self._passed_on + 3 * shape.feed_forward * self._computed
        )
