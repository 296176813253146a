"""The command line in processes of its own, forked from one that has imported torch already."""

import multiprocessing
import os
import sys

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [
        "graphllm.__main__",
        "graphllm.cli.evaluate",
        "graphllm.llm.api",
        "openai.resources.chat",
        __name__,
    ]
)


def start_graphllm(*arguments):
    process = _CONTEXT.Process(target=_run, args=(arguments, dict(os.environ)))
    process.start()
    return process


def _run(arguments, environment):
    from graphllm.__main__ import main

    os.environ.clear()
    os.environ.update(environment)
    sys.argv = ["graphllm", *arguments]
    main()
