"""Running one of TRL's trainers from a model folder to a model folder, resuming if it can."""

import gc
import logging
import shutil
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from datasets import Dataset, disable_progress_bars
from peft import LoraConfig, PeftModel
from transformers import PrinterCallback, TrainerCallback, set_seed
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

from graphllm.config.training import TrainSettings
from graphllm.core.devices import without_cudnn_attention
from graphllm.core.errors import UserError, first_line
from graphllm.llm.chat import ChatTokenizer
from graphllm.llm.weights import load_weights
from graphllm.store.tracking import Tracker
from graphllm.training import sharding
from graphllm.training.checkpoints import (
    CheckpointMarker,
    drop_incomplete,
    last_checkpoint,
    mark_complete,
)
from graphllm.training.episodes.rollouts import EpisodeRollouts
from graphllm.training.memory import StageSize
from graphllm.training.monitor import Monitor, Scorer

log = logging.getLogger(__name__)
# TRL says that it ignores these, but it does load the KL term's model with them.
logging.getLogger("trl.trainer.grpo_trainer").addFilter(
    lambda record: "`model_init_kwargs` will be ignored" not in record.getMessage()
)


@dataclass(frozen=True)
class Stage:
    """The warm-up or GRPO.

    Attributes:
        rows: the trainer's data set.
        make_scorer: for GRPO; takes the model's stop tokens.
        make_rows: in place of `rows`, where those take a model to make.
    """

    config: GRPOConfig | SFTConfig
    rows: list[dict[str, Any]]
    size: StageSize
    train: TrainSettings
    chat: ChatTokenizer
    make_scorer: Callable[[list[int]], Scorer] | None = None
    callbacks: Sequence[TrainerCallback] = ()
    make_rows: Callable[[], list[dict[str, Any]]] | None = None

    @property
    def name(self) -> str:
        return self.size.name

    def run(self, start: Path, result: Path | None, tracker: Tracker) -> list[dict[str, float]]:
        """Train the model in `start`, save it as `result`, and return each step's log."""
        trainer = self._trainer(start, tracker)
        checkpoints = Path(self.config.output_dir)
        if trainer.is_world_process_zero():
            drop_incomplete(checkpoints)
        trainer.accelerator.wait_for_everyone()
        resume = last_checkpoint(checkpoints)
        if resume and trainer.is_world_process_zero():
            log.info(f"Resuming {self.name} from {resume}.")
        if self.config.fsdp:
            sharding.prepare(trainer, resume)
        try:
            with without_cudnn_attention():
                trainer.train(resume_from_checkpoint=str(resume) if resume else None)
        finally:
            trainer.pop_callback(Monitor).close()  # or its bar would follow an error's line

        steps = [entry for entry in trainer.state.log_history if "loss" in entry]
        if result is not None:
            self._export(trainer, start, result, steps)
        trainer.accelerator.free_memory()
        del trainer
        gc.collect()
        return steps

    def _trainer(self, start: Path, tracker: Tracker) -> Any:
        disable_progress_bars()
        rows = self.make_rows() if self.make_rows else self.rows
        set_seed(self.config.seed)  # LoRA's weights are drawn before the trainer seeds itself
        model = self._load(start)
        if model.config.get_text_config() is not model.config:
            # No text reaches the vision tower, and DDP would wait for its gradients.
            self.config.ddp_find_unused_parameters = True
        lora = scorer = None
        if rank := self.train.lora_rank:
            lora = LoraConfig(
                r=rank, lora_alpha=2 * rank, target_modules="all-linear", task_type="CAUSAL_LM"
            )
        if self.make_scorer:
            scorer = self.make_scorer(model.generation_config.eos_token_id)
        arguments = {
            "model": model,
            "args": self.config,
            "train_dataset": Dataset.from_list(rows),
            "processing_class": self.chat.standalone(),
            "peft_config": lora,
            "callbacks": [
                *self.callbacks,
                Monitor(self.name, tracker, scorer),
                CheckpointMarker(),
            ],
        }
        if isinstance(scorer, EpisodeRollouts):
            arguments["rollout_func"] = scorer.rollout
            warnings.filterwarnings("ignore", "You are using 'rollout_func'")
        try:
            trainer = (
                GRPOTrainer(reward_funcs=scorer, **arguments) if scorer else SFTTrainer(**arguments)
            )
        except (ValueError, ImportError, NotImplementedError) as error:
            if getattr(model, "is_quantized", False):
                raise UserError(
                    f"The quantized model in {start} cannot be trained so ({first_line(error)}); "
                    "give its unquantized version as llm.model."
                ) from None
            if not getattr(self.train, self.name).trainer:
                raise
            raise UserError(
                f"TRL refuses to start ({first_line(error)}); mend train.{self.name}.trainer."
            ) from None
        trainer.remove_callback(PrinterCallback)
        return trainer

    def _load(self, folder: Path) -> Any:
        tokenizer = self.chat.tokenizer
        model = load_weights(folder, self.train.dtype, self.chat.stop_tokens, str(folder))
        # The trainer would do this itself, with a warning.
        model.generation_config.bos_token_id = tokenizer.bos_token_id
        return model

    def _export(self, trainer: Any, start: Path, result: Path, steps: list[Any]) -> None:
        """Save whole weights, with LoRA merged in, so that any loader or server takes them."""
        checkpoints = Path(self.config.output_dir)
        trained, whole = checkpoints / "trained", checkpoints / "merged"
        if self.config.fsdp:
            sharding.use_layout(trainer.accelerator, sharding.WHOLE)
        trainer.save_model(str(trained))
        trainer.accelerator.wait_for_everyone()
        if trainer.is_world_process_zero():
            if self.train.lora_rank:
                model = PeftModel.from_pretrained(self._load(start), trained, torch_device="cpu")
                model.merge_and_unload().save_pretrained(whole)
                self.chat.standalone().save_pretrained(whole)
                shutil.copytree(trained, whole / "adapter", dirs_exist_ok=True)
            else:
                whole = trained
            # vLLM loads a model that takes images only with its processor, even to serve text.
            for file in start.glob("*processor_config.json"):
                shutil.copyfile(file, whole / file.name)
            mark_complete(whole, stage=self.name, log=steps)
            whole.rename(result)
            shutil.rmtree(checkpoints)
        trainer.accelerator.wait_for_everyone()
