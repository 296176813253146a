"""The model that training starts from: `llm.model`, or random weights made for the run."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from graphllm.config.training import TrainSettings
from graphllm.core.errors import UserError
from graphllm.hashing import seeded
from graphllm.llm.local import LocalModel
from graphllm.run.experiment import Experiment
from graphllm.training.episodes.warmup import episode_texts
from graphllm.training.scratch import save_scratch_model
from graphllm.training.splits import TrainingData

BASE = "base"
_QUESTIONS_FOR_VOCABULARY = 1000


@contextmanager
def base_model(
    experiment: Experiment, run: Path, data: Callable[[], TrainingData]
) -> Iterator[LocalModel]:
    """A new model is made outside the run's folder, which a refused run must not leave behind."""
    settings = experiment.settings
    if not settings.starts_from_scratch:
        if not isinstance(backend := experiment.new_backend(), LocalModel):
            raise UserError(
                f"{settings.llm.label} is behind an API or a function; train a local model, as "
                "with llm=smollm2_135m."
            )
        yield backend
        return
    assert settings.train is not None
    assert settings.train.scratch is not None
    with TemporaryDirectory() as temporary:
        folder = run / BASE
        if not folder.is_dir():
            folder = Path(temporary)
            save_scratch_model(
                folder, settings.train.scratch, _texts(data(), settings.train), settings.seed
            )
        yield LocalModel(settings.llm.model_copy(update={"model": str(folder)}), settings.seed)


def keep_scratch_model(experiment: Experiment, run: Path, model: LocalModel) -> None:
    kept = run / BASE
    if experiment.settings.starts_from_scratch and not kept.is_dir():
        partial = kept.with_suffix(".partial")
        shutil.copytree(model.weights_folder(), partial, dirs_exist_ok=True)
        partial.rename(kept)


def _texts(data: TrainingData, train: TrainSettings) -> Iterator[str]:
    if data.solvers:
        yield from episode_texts(data.solvers, train)
    count = min(len(data.questions), _QUESTIONS_FOR_VOCABULARY)
    for example in seeded("vocabulary").sample(data.questions, count):
        yield from (message["content"] for message in example.messages)
        yield example.trace(0, data.formats)
