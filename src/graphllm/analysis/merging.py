"""Several runs as one frame, in which runs that differ are never silently pooled."""

import logging
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import pandas as pd

from graphllm.analysis.frame import NO_MODEL, frame_of
from graphllm.analysis.run_settings import with_distinct_labels
from graphllm.store.stored import StoredRun

log = logging.getLogger(__name__)

_SAME_REPLY = ["task", "dataset", "model", "arm", "prompt", "seed", "id", "repeat"]


def merge(runs: Sequence[StoredRun]) -> tuple[pd.DataFrame, Counter[tuple[int, int]]]:
    """A reply that several runs hold counts once: the last run's, unless its request failed.

    Returns the frame, and for each pair of runs how many answers of the first the second overrules.
    """
    frames = [frame_of(run, place) for place, run in enumerate(runs)]
    if len(runs) == 1:
        return frames[0], Counter()
    frame = with_distinct_labels(pd.concat(frames, ignore_index=True), runs)
    frame = _copy_controls_to_every_model(frame)
    frame["reply"] = frame.groupby(_SAME_REPLY, sort=False).ngroup()
    frame = frame.sort_values(["reply", "scored"], kind="stable")
    merged = frame.drop_duplicates("reply", keep="last")

    overruled = _count_overruled(frame)
    if len(merged) < len(frame) and not overruled:
        log.info(f"{len(frame) - len(merged):,} records stand in several runs, and count once.")
    return merged.drop(columns="reply").reset_index(drop=True), overruled


def _copy_controls_to_every_model(frame: pd.DataFrame) -> pd.DataFrame:
    """The arms of a run with no model are compared with those of each model in the others."""
    has_model = frame["model"] != NO_MODEL
    copies = [frame[~has_model].assign(model=name) for name in frame["model"][has_model].unique()]
    if not copies or has_model.all():
        return frame
    return pd.concat([frame[has_model], *copies]).sort_values("run", kind="stable")


def _count_overruled(frame: pd.DataFrame) -> Counter[tuple[int, int]]:
    """For each pair of runs, how many answers of the first the second replaces with another."""
    answered = frame[frame["scored"]]
    repeated = answered.loc[answered.duplicated("reply", keep=False), ["reply", "run", "record"]]
    return Counter(
        (earlier.run, later.run)
        for earlier, later in pairwise(repeated.itertuples())
        if earlier.reply == later.reply and earlier.record.prediction != later.record.prediction
    )
