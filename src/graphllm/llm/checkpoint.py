"""Finding a model's files, on the Hugging Face Hub or in a folder, and telling versions apart."""

import json
import os
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from huggingface_hub import snapshot_download, try_to_load_from_cache
from platformdirs import user_cache_path

from graphllm.core.errors import UserError, first_line
from graphllm.core.files import write_atomically
from graphllm.hashing import digest, hash_file
from graphllm.llm.telemetry import disable_telemetry

_BYTES_WORTH_NOTING = 50_000_000
_SETTLING_SECONDS = 3
_SMALL_FILES = ["*.json", "*.jinja", "*.txt", "*.model", "*.tiktoken"]
# Not every small file: a folder also gathers results and notes, which change no reply.
_MODEL_FILES = [
    *("*config.json", "*token*.json", "vocab.*", "merges.txt", "chat_template.*"),
    *("*.model", "*.tiktoken", "*.safetensors", "pytorch_model*.bin"),
]
_VOCABULARIES = ["tokenizer.json", "tokenizer.model", "vocab.json"]
# In the order in which transformers prefers them: the whole file, and its shards.
_WEIGHTS = {"model.safetensors": "model*.safetensors", "pytorch_model.bin": "pytorch_model*.bin"}


class Checkpoint:
    """A model by name or folder. A copy in the Hub's cache is used without asking the network."""

    def __init__(self, model: str, revision: str | None = None, setting: str = "llm.model") -> None:
        disable_telemetry()  # every download, load and training starts from a checkpoint
        self._model = model
        self._revision = revision
        self._setting = setting
        self._local = Path(model).expanduser()
        self._is_folder = self._local.is_dir()

    @cached_property
    def folder(self) -> Path:
        """A folder with the config and the tokenizer. It may lack the weights."""
        if self._is_folder:
            folder = self._local
        else:
            folder = self._cached() or self._download(_SMALL_FILES, self._revision)
        if not _has_tokenizer(folder):
            raise UserError(
                f"{self._setting}={self._model} has no config.json or no tokenizer; give a "
                "model saved with save_pretrained, along with its tokenizer."
            )
        return folder

    @property
    def revision(self) -> str | None:
        """The Hub commit."""
        return None if self._is_folder else self.folder.name

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever the weights, the config or the tokenizer do."""
        if self.revision is not None:
            return digest(self._model, self.revision)
        return hash_model(self.folder)

    def with_weights(self) -> Path:
        """`folder`, with the weights downloaded if need be."""
        for pattern in [] if self._is_folder else _WEIGHTS.values():
            if not _has_weights(self.folder):
                # Another program may have cached the tokenizer without the index of the shards.
                self._download([*_SMALL_FILES, pattern], self.revision)
        if not _has_weights(self.folder):
            raise UserError(
                f"{self._setting}={self._model} lacks its weights, or some of them; give a model "
                "saved with save_pretrained."
            )
        return self.folder

    def _cached(self) -> Path | None:
        with suppress(ValueError):  # a malformed name; the download says so
            config = try_to_load_from_cache(self._model, "config.json", revision=self._revision)
            if isinstance(config, str) and _has_tokenizer(Path(config).parent):
                return Path(config).parent
        return None

    def _download(self, patterns: list[str], revision: str | None) -> Path:
        try:
            folder = snapshot_download(
                self._model, revision=revision, allow_patterns=patterns, ignore_patterns=["*/*"]
            )
        except Exception as error:  # its errors share no base across versions and HTTP clients
            raise UserError(
                f"{self._setting}={self._model} is no folder and could not be downloaded "
                f"({first_line(error)}); check the name, or run `python -m graphllm "
                "command=prepare` with it where there is a network."
            ) from None
        return Path(folder)


def unloadable(name: str, cause: str) -> UserError:
    return UserError(
        f"Cannot load llm.model={name} ({cause}); give a whole causal language model that this "
        "version of transformers knows."
    )


def hash_model(folder: Path) -> str:
    """A hash of the content of a model's files, which survives copying the folder."""
    files = sorted({file for pattern in _MODEL_FILES for file in folder.glob(pattern)})
    return digest([(file.name, _hash_once(file)) for file in files])


def _hash_once(file: Path) -> str:
    """A large file's hash is noted in the user's cache, until the file system says it changed."""
    found = file.stat()
    # A file that has just been written could change again within the clock's resolution.
    if found.st_size < _BYTES_WORTH_NOTING or time.time() - found.st_ctime < _SETTLING_SECONDS:
        return hash_file(file)
    state = str(file.resolve()), found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
    home = os.environ.get("GRAPHLLM_CACHE") or user_cache_path("graphllm")
    note = Path(home, "file-hashes-v1", digest(state)[:32]).expanduser()
    with suppress(OSError):
        return note.read_text("ascii")
    hashed = hash_file(file)
    with suppress(OSError):  # it only saves time
        note.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(note, hashed)
    return hashed


def _has_tokenizer(folder: Path) -> bool:
    files = {file.name for file in folder.iterdir()}
    return {"config.json", "tokenizer_config.json"} <= files and not files.isdisjoint(_VOCABULARIES)


def _has_weights(folder: Path) -> bool:
    for name in _WEIGHTS:
        if (folder / name).is_file():
            return True
        index = folder / f"{name}.index.json"
        if index.is_file():
            shards = set(json.loads(index.read_bytes())["weight_map"].values())
            if all((folder / shard).is_file() for shard in shards):
                return True
    return False
