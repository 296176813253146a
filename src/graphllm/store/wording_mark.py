"""Under `wordings`, the records of cl_owl in the wording story have the arm "cl_owl@story"."""

from collections.abc import Mapping
from typing import Any

WORDING_MARK = "@"


def without_wording(arm: str, config: Mapping[str, Any]) -> str:
    """The name under which an arm's records in all of the run's `wordings` are pooled."""
    return (arm.rpartition(WORDING_MARK)[0] or arm) if config.get("wordings") else arm
