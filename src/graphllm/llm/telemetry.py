"""Keeping the libraries that fetch, train and serve models from reporting on their use."""

import os

from huggingface_hub import constants


def disable_telemetry() -> None:
    """For the Hub's client, through which transformers and TRL report, and for vLLM."""
    os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", VLLM_NO_USAGE_STATS="1")
    # The client read its variable when it was imported, perhaps before graphllm was.
    constants.HF_HUB_DISABLE_TELEMETRY = True
