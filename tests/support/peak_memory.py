"""The most bytes that tensors take on the CPU, for which torch keeps no counter."""

import gc
import os
from itertools import accumulate
from unittest.mock import patch

from torch.profiler import ProfilerActivity, profile


def peak_cpu_bytes(work):
    gc.collect()  # or tensors of an earlier recording would be freed in this one
    # The profiler sees this thread alone, and transformers would load weights in others.
    with (
        patch.dict(os.environ, HF_DEACTIVATE_ASYNC_LOAD="1"),
        profile(activities=[ProfilerActivity.CPU], profile_memory=True) as recording,
    ):
        work()
    events = [e for e in recording.profiler.kineto_results.events() if e.name() == "[memory]"]
    events.sort(key=lambda event: event.start_ns())
    return max(accumulate(event.nbytes() for event in events))
