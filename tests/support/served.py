"""A real model server, in a process of its own on a free loopback port."""

import os
import signal
import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager, suppress

import pytest


@contextmanager
def serving(command, log, env=None, health="health"):
    """Run `command` and yield its API's address once it is up.

    It gets --host and --port, unless `env` makes variables of its address.
    """
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    own = env and os.environ | env(f"127.0.0.1:{port}")
    command = command if env else [*command, "--host", "127.0.0.1", "--port", str(port)]
    with log.open("w") as output:
        process = subprocess.Popen(
            command, stdout=output, stderr=subprocess.STDOUT, env=own, start_new_session=True
        )
    try:
        _wait_until_healthy(f"http://127.0.0.1:{port}/{health}", process, log)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)  # with its workers
        process.wait()


def _wait_until_healthy(url, process, log):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(3000):
        with suppress(OSError), direct.open(url, timeout=5):
            return
        assert process.poll() is None, log.read_text()
        time.sleep(0.1)
    pytest.fail(log.read_text())
