"""Running a module under torchrun, on a free port of the loopback."""

import os
import socket
import subprocess
import sys
from pathlib import Path


def torchrun(processes, module, *arguments, cwd=None, timeout=400):
    """Return what it printed."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "torch.distributed.run", f"--nproc_per_node={processes}"]
    command += ["--master_addr=127.0.0.1", f"--master_port={port}", "-m", module, *arguments]
    loopback = "lo0" if sys.platform == "darwin" else "lo"
    paths = [Path(__file__).parents[2], *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    environment = os.environ | {
        "GLOO_SOCKET_IFNAME": loopback,
        "NCCL_SOCKET_IFNAME": loopback,
        "PYTHONPATH": os.pathsep.join(str(path) for path in paths if path),
        "WANDB_MODE": "disabled",
    }
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=cwd, env=environment, **pipes) as launcher:
        try:
            out, err = launcher.communicate(timeout=timeout)
        finally:
            launcher.terminate()  # it then stops its workers, which a kill would leave running
    assert launcher.returncode == 0, err
    return out
