"""The compiled interpreter in the cache, built on first use from installed packages alone."""

import logging
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from graphllm.core.errors import UserError
from graphllm.core.files import replacing
from graphllm.core.versions import installed_version
from graphllm.hashing import digest

log = logging.getLogger(__name__)

_HERE = Path(__file__).parent


def interpreter_version() -> str:
    """A hash of all that a program's result and fuel depend on."""
    guest = [file for file in sorted((_HERE / "guest").iterdir()) if file.is_file()]
    texts = [
        file.read_text("utf-8") for file in (*guest, _HERE / "compiler.py", _HERE / "engine.py")
    ]
    return digest(
        texts, [installed_version(one) for one in ("wasmtime", "componentize-py", "networkx")]
    )[:16]


def built_interpreter(folder: Path) -> Path:
    """Of jobs that start at once, one builds it and the others wait."""
    # It is machine code, so each user and each kind of processor has one of their own.
    path = folder / f"python-{interpreter_version()}-{digest(_processor(), _user())[:8]}.compiled"
    if not path.is_file():
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(path.with_suffix(".lock")):
                if not path.is_file():
                    _build(path)
        except OSError as error:
            raise UserError(
                f"Cannot build the sandbox in {folder} ({error.strerror}); set GRAPHLLM_SANDBOX to "
                "a folder that you can write to."
            ) from None
    if _user() is not None and path.stat().st_uid != _user():
        raise UserError(f"{path} is another user's; set GRAPHLLM_SANDBOX to a folder of your own.")
    return path


def _build(path: Path) -> None:
    log.warning(f"Building the sandbox for programs, once, in {path.parent} (about a minute).")
    with replacing(path) as partial:
        partial.touch(0o600)
        command = [sys.executable, "-P", "-m", "graphllm.sandbox.compiler", str(partial)]
        build = subprocess.run(command, capture_output=True, text=True, env=child_environment())
        if build.returncode:
            cause = "".join(build.stderr.strip().splitlines()[-1:]) or f"status {build.returncode}"
            raise UserError(
                f"The sandbox could not be built ({cause}); check that there are 2 GB of memory "
                "and 200 MB of disk, and reinstall wasmtime and componentize-py."
            )


def child_environment() -> dict[str, str]:
    """Enough for a process to import this same package, and no key."""
    kept = {
        name: os.environ[name]
        for name in ("SYSTEMROOT", "TMPDIR", "LD_LIBRARY_PATH", "HOME")
        if name in os.environ
    }
    paths = [
        str(Path(path).absolute())
        for path in os.environ.get("PYTHONPATH", "").split(os.pathsep)
        if path
    ]
    return kept | {"PYTHONPATH": os.pathsep.join([*paths, str(_HERE.parents[1])])}


def _user() -> int | None:
    return os.geteuid() if hasattr(os, "geteuid") else None


def _processor() -> list[str]:
    cpus = Path("/proc/cpuinfo")
    features = (
        re.search(r"^(?:flags|Features).*", cpus.read_text(), re.M) if cpus.is_file() else None
    )
    return [platform.system(), platform.machine(), features[0] if features else ""]
