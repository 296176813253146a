"""Which weights are behind a model's name, as far as a server tells without writing a reply."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from huggingface_hub import try_to_load_from_cache
from pydantic import BaseModel, ValidationError

from graphllm.hashing import digest, hash_file
from graphllm.llm.api_names import alias_of, plain_name
from graphllm.llm.base import WeightsId
from graphllm.llm.checkpoint import hash_model
from graphllm.llm.completion import Lenient
from graphllm.llm.endpoint import Endpoint

_WEIGHT_FILES = ("*.safetensors", "pytorch_model*.bin")
_PROCESS_START = re.compile(
    r"^process_start_time_seconds (\d+(?:\.\d+)?(?:e\+\d+)?)$", re.MULTILINE
)

# Anything that can be hashed, or None for no evidence.
Evidence = Any
Page = TypeVar("Page", bound=BaseModel)


class _Card(BaseModel):
    """An entry of /v1/models. Its `created` is of no use: most servers put the present there."""

    id: str
    owned_by: Lenient[str] = None
    root: Lenient[str] = None
    parent: Lenient[str] = None
    digest: Lenient[str] = None


class _Cards(BaseModel):
    data: list[Lenient[_Card]] = []


class _OllamaModel(BaseModel):
    name: str
    digest: Lenient[str] = None


class _OllamaTags(BaseModel):
    models: list[Lenient[_OllamaModel]] = []


class _Loaded(BaseModel):
    """llama.cpp's /props, or SGLang's /get_model_info."""

    model_path: Lenient[str] = None
    weight_version: Lenient[str] = None


class Inquiry:
    """One round of questions to a server. `get` gives an address's text, or "" if it has none."""

    def __init__(self, endpoint: Endpoint, get: Callable[[str], str]) -> None:
        self._endpoint = endpoint
        self._get = get
        self._top = endpoint.url.removesuffix("/v1")
        self._start_that_matters: str | None = None

    def identify(self, model: str, trust_dates: bool) -> WeightsId | None:
        """`trust_dates` is for a provider, whose dated names never pass to other weights."""
        evidence = None if self._endpoint.is_provider else self._served(model)
        if evidence is None and trust_dates:
            evidence = self._snapshot(model)
        if evidence is None:
            return None
        return WeightsId(digest(evidence)[:16], self._start_that_matters)

    def _snapshot(self, model: str) -> Evidence:
        if alias_of(model) or model.startswith("ft:"):
            return model
        # No API says where an alias points, which is clear only while it has a single snapshot.
        alias = model.removesuffix("-latest")
        snapshots = [card.id for card in self._cards if alias_of(card.id) == alias]
        return snapshots[0] if len(snapshots) == 1 else None

    def _served(self, model: str) -> Evidence:
        card = self._card_of(model)
        if card and card.digest:
            return card.digest
        if card and card.owned_by == "llamacpp":
            return self._llama_cpp()
        if card and card.owned_by == "sglang":
            return self._sglang(card)
        if card and card.root:
            return self._vllm(card)
        # `transformers serve` loads what it is asked for: a folder, or a repository that it lists.
        if card and card.id == plain_name(model) and card.id.startswith(f"{card.owned_by}/"):
            return self._in_hub_cache(card.id)
        return self._ollama(model) or self._content(model)

    def _card_of(self, model: str) -> _Card | None:
        named = [card for card in self._cards if plain_name(card.id) == plain_name(model)]
        # llama.cpp and SGLang answer to any name with the one model that they hold.
        candidates = named or self._cards
        return candidates[0] if len(candidates) == 1 else None

    def _vllm(self, card: _Card) -> Evidence:
        weights = self._loaded_from(card.root)
        if card.parent is None:
            return weights
        base = next((one for one in self._cards if one.id == card.parent), None)
        return _all_of(weights, base and self._loaded_from(base.root))

    def _sglang(self, card: _Card) -> Evidence:
        loaded = self._read(_Loaded, f"{self._top}/get_model_info")
        base = self._loaded_from(loaded.model_path)
        adapter = self._loaded_from(card.root) if card.parent else ""
        return _all_of(base, adapter, loaded.weight_version or "")

    def _llama_cpp(self) -> Evidence:
        path = self._read(_Loaded, f"{self._top}/props").model_path
        return _all_of(self._loaded_from(path), self._get(f"{self._top}/lora-adapters"))

    def _ollama(self, model: str) -> Evidence:
        models = filter(None, self._read(_OllamaTags, f"{self._top}/api/tags").models)
        digests = {plain_name(one.name): one.digest for one in models}
        return digests.get(plain_name(model)) or None

    def _loaded_from(self, source: str | None) -> Evidence:
        """The best that is known of the weights that a server read from a path or a repository."""
        if not source:
            return None
        started = self._process_start
        if files := self._content(source, unchanged_since=started) or self._in_hub_cache(source):
            return files
        if started is None:
            return None
        # The next start may read other weights from the same place.
        self._start_that_matters = f"{started:.2f}"
        return source

    def _content(self, source: str, unchanged_since: float | None = None) -> str | None:
        """The hash of the served files, if they are visible and still those that were loaded."""
        path = Path(source)
        if not (path.is_absolute() or self._endpoint.is_loopback):
            return None
        with suppress(OSError, ValueError):  # another user's files, or no path at all
            files = _weight_files(path) if path.is_dir() else _gguf_parts(path)
            written = max((file.stat().st_mtime for file in files), default=None)
            if written is not None and (unchanged_since is None or written <= unchanged_since):
                return hash_model(path) if path.is_dir() else digest(*map(hash_file, files))
        return None

    def _in_hub_cache(self, repository: str) -> Evidence:
        """No server names the revision that it loaded, so the cached ones must all agree."""
        if not self._endpoint.is_loopback:
            return None
        with suppress(OSError, ValueError):  # no repository's name
            if isinstance(config := try_to_load_from_cache(repository, "config.json"), str):
                versions = set(map(_blob_names, Path(config).parent.parent.iterdir())) - {()}
                return versions.pop() if len(versions) == 1 else None
        return None

    @cached_property
    def _cards(self) -> list[_Card]:
        return list(filter(None, self._read(_Cards, f"{self._endpoint.url}/models").data))

    @cached_property
    def _process_start(self) -> float | None:
        match = _PROCESS_START.search(self._get(f"{self._top}/metrics"))
        return float(match[1]) if match else None

    def _read(self, page: type[Page], url: str) -> Page:
        try:
            return page.model_validate_json(self._get(url))
        except ValidationError:
            return page()


def _all_of(*parts: Evidence) -> Evidence:
    return None if None in parts else parts


def _weight_files(folder: Path) -> list[Path]:
    return sorted(file for pattern in _WEIGHT_FILES for file in folder.glob(pattern))


def _blob_names(snapshot: Path) -> tuple[str, ...]:
    """The Hub's cache links each file to a blob that is named by the hash of its content."""
    files = _weight_files(snapshot)
    return tuple(file.resolve().name if file.is_symlink() else hash_file(file) for file in files)


def _gguf_parts(path: Path) -> list[Path]:
    """A server is given the first part of a split file, and reads them all."""
    if split := re.fullmatch(r"(.+)-00001-of-(\d{5})\.gguf", path.name):
        numbers = range(1, int(split[2]) + 1)
        return [path.with_name(f"{split[1]}-{n:05}-of-{split[2]}.gguf") for n in numbers]
    return [path] if path.is_file() else []
