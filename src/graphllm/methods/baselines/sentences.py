"""Sentence embeddings."""

import logging
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from graphllm.core.errors import UserError, first_line
from graphllm.hashing import digest, hash_file
from graphllm.llm.checkpoint import Checkpoint
from graphllm.methods.baselines.store import Store

log = logging.getLogger(__name__)

_MANY = 200


class SentenceEncoder:
    """A sentence-transformers model, which loads only if the store lacks an embedding."""

    def __init__(self, name: str, store: Store, device: torch.device) -> None:
        self._name = name
        self._checkpoint = Checkpoint(name, setting="text_encoder")
        self._store = store
        self._device = device

    @cached_property
    def fingerprint(self) -> str:
        own, folder = self._checkpoint.fingerprint, self._checkpoint.folder
        if self._checkpoint.revision is not None:
            return own
        # The pooling and any later layers are modules of their own, in numbered subfolders.
        files = sorted([*folder.glob("modules.json"), *folder.glob("[0-9]*_*/*.*")])
        return digest(own, [(str(file.relative_to(folder)), hash_file(file)) for file in files])

    def prepare(self) -> None:
        _ = self._model

    def __call__(self, texts: Sequence[str | None]) -> Tensor:
        """[len(texts), D] unit vectors, with zeros for None."""
        key = digest(self.fingerprint, texts)
        return self._store.get_or_make("embeddings", key, lambda: self._embed(texts))

    def _embed(self, texts: Sequence[str | None]) -> Tensor:
        present = [index for index, text in enumerate(texts) if text is not None]
        if len(present) > _MANY:
            log.info(f"Embedding {len(present):,} texts with {self._name}.")
        vectors = self._model.encode(
            [texts[index] for index in present],
            convert_to_tensor=True,
            normalize_embeddings=True,
            show_progress_bar=len(present) > _MANY,
        )
        result = torch.zeros(len(texts), vectors.size(1))
        result[present] = vectors.float().cpu()
        return result

    @cached_property
    def _model(self) -> Any:
        from sentence_transformers import SentenceTransformer
        from transformers.utils.logging import disable_progress_bar

        disable_progress_bar()
        revision = self._checkpoint.revision
        place = self._name if revision else str(self._checkpoint.folder)
        try:
            # It would look a folder's name up on the Hub.
            return SentenceTransformer(
                place, device=str(self._device), revision=revision, local_files_only=not revision
            )
        except Exception as error:  # the Hub's errors share no base
            raise UserError(
                f"Cannot load text_encoder={self._name} ({first_line(error)}); give a "
                "sentence-transformers model, or run command=prepare where there is a network."
            ) from None
