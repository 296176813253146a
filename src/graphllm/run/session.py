"""What a run holds while it works: its folder, its backend and the caches."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphllm.llm.base import Backend, Reply
from graphllm.llm.budget import Budget, Usage
from graphllm.llm.function import FunctionModel
from graphllm.run.experiment import Experiment
from graphllm.run.weights_check import WeightsCheck
from graphllm.store.folder import RunFolder
from graphllm.store.records import RecordLog
from graphllm.store.reply_cache import ReplyCache
from graphllm.store.spending import Spending

if TYPE_CHECKING:
    from graphllm.methods.baselines.resources import Resources


class Session:
    """Each part is made when first asked for, so a run of baselines loads no model.

    Args:
        path: the run's folder, if not the one that the experiment's settings name.
        sweep_dir: under `-m`, the folder that the sweep's jobs share.

    Attributes:
        spending: what has been asked of the model since it began.
    """

    def __init__(
        self, experiment: Experiment, path: Path | None = None, sweep_dir: Path | None = None
    ) -> None:
        self._experiment, self.sweep_dir = experiment, sweep_dir
        self._settings, self._path = experiment.settings, path
        self.spending = Spending(self._settings.llm)

    @cached_property
    def experiment(self) -> Experiment:
        if self._settings.command in ("ask", "prepare", "report", "sync"):  # they continue no run
            return self._experiment
        return self._experiment.continuing(self.folder.stored_config())

    @cached_property
    def folder(self) -> RunFolder:
        return self._experiment.folder(self._path, self.sweep_dir)

    @cached_property
    def backend(self) -> Backend:
        """With the weights and the spending that the folder has on record."""
        backend, shards = self._bare_backend, self._settings.shard.count or 1
        ledger = self.folder.path / "spending.jsonl"
        backend.budget = Budget(backend.settings, ledger, self._usage_of_records, shards)
        _ = self._weights
        return backend

    def confirm_weights(self, only_finishes: bool) -> bool:
        """As `WeightsCheck.confirm`."""
        return self._weights.confirm(self._has_replies(), only_finishes)

    def spent(self) -> dict[str, Any]:
        """By this start, and in `total_cost` by all of them, with the requests that failed."""
        llm, ledger = self._settings.llm, self.folder.path / "spending.jsonl"
        total = (
            None if llm.input_price is None else Budget(llm, ledger, self._usage_of_records).spent
        )
        return self.spending.to_dict() | {"total_cost": total}

    def describe_model(self) -> dict[str, Any]:
        weights = self.backend.weights_id
        return self.backend.describe() | ({} if weights is None else {"weights_id": weights})

    def record_model(self) -> None:
        """Have config.yaml name the model, before the folder gets a reply of it."""
        config, model = self.folder.stored_config(), self.describe_model()
        if config.get("model") != model:
            self.folder.write_config(config | {"model": model})

    def known_reply(self, key: str) -> Reply | None:
        """From this run's folder, or else from the shared cache."""
        own = self.folder.records.reply_to(key) or self.folder.turns.replies.get(key)
        return own or (cache.get(key) if (cache := self.cache) else None)

    @property
    def cache(self) -> ReplyCache | None:
        """The shared cache, if this run may use it."""
        return self.shared_cache if self._settings.cache and self._weights.may_share else None

    @cached_property
    def shared_cache(self) -> ReplyCache:
        return ReplyCache(self._experiment.cache_dir, self._bare_backend.cache_scope)

    @cached_property
    def resources(self) -> Resources:
        """What the baselines that classify nodes need."""
        from graphllm.core.devices import pick_device
        from graphllm.encoders.wording import Wording
        from graphllm.methods.baselines.resources import Resources
        from graphllm.methods.baselines.store import Store

        settings = self._settings
        home = self._experiment.cache_dir if settings.cache else self.folder.path
        return Resources(
            seed=settings.seed,
            device=pick_device(settings.llm.device, "llm.device"),
            wording=Wording(settings.prompt),
            store=Store(home / "baselines"),
            text_encoder=settings.text_encoder,
            backend=lambda: self._bare_backend,
        )

    @cached_property
    def _bare_backend(self) -> Backend:
        return self.experiment.new_backend()

    @cached_property
    def _weights(self) -> WeightsCheck:
        stored = self.folder.stored_config().get("model") or {}
        check = WeightsCheck(self._bare_backend, stored.get("weights_id"))
        # Asking costs nothing here, and a finished run must not stand for another function.
        if isinstance(self._bare_backend, FunctionModel):
            check.confirm(self._has_replies(), only_finishes=True)
        return check

    def _record_logs(self) -> list[RecordLog]:
        return [self.folder.records, RecordLog(self.folder.path / "search-records.jsonl")]

    def _has_replies(self) -> bool:
        if not self.folder.stored_config():
            return False  # it was set aside; the replies' keys still tell whose they are
        return bool(self.folder.turns.replies) or any(x.has_replies for x in self._record_logs())

    def _usage_of_records(self) -> Usage:
        return Usage(*map(sum, zip(*(log.usage() for log in self._record_logs()), strict=True)))
