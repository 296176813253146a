"""Records and comparisons as users get them: DataFrames."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from graphllm.analysis.frame import ABSENT, as_objects
from graphllm.analysis.sections import Section
from graphllm.tasks.named_values import with_names

_NUMBER_TYPES = {"boolean": "boolean", "floating": float, "mixed-integer-float": float}
_NUMBER_TYPES |= {"integer": "Int64"}
_COMPARISON_TYPES = {
    **dict.fromkeys(["task", "dataset", "model", "arm", "against", "of", "metric"], object),
    "n": int,
    **dict.fromkeys(["difference", "low", "high", "p_value", "p_adjusted"], float),
    "instances_needed": "Int64",
    "more_instances": "Int64",
    "more_cost": float,
    "look": int,
    "verdict": object,
    "caveats": object,
    "left_out": int,
}


def records_view(frame: pd.DataFrame) -> pd.DataFrame:
    instances, records = frame["instance"].tolist(), frame["record"].tolist()
    names = [instance.graph.node_names for instance in instances]

    def of_records(name: str) -> pd.Series:
        return as_objects([getattr(record, name) for record in records])

    def named(answers: Iterable[Any]) -> pd.Series:
        rows = zip(answers, frame["answer_type"].tolist(), names, strict=True)
        return as_objects([with_names(*row) for row in rows])

    view = frame[["task", "dataset", "model", "arm", "seed"]].assign(
        wording=frame["prompt"].replace({ABSENT: None}),
        instance=frame["id"],
        repeat=frame["repeat"],
        size=frame["size"].infer_objects(),
        **{name: frame[name].replace({ABSENT: None}) for name in ("family", "distance", "target")},
        query=as_objects([[one.graph.node_names[v] for v in one.query] for one in instances]),
        gold=named(instance.gold for instance in instances),
        prediction=named(record.prediction for record in records),
        outcome=frame["outcome"],
        # Missing where a record is not scored, so that the column's mean is the accuracy.
        correct=(frame["outcome"] == "correct").astype("boolean").where(frame["scored"]),
        value=of_records("value").astype(float),
        reason=of_records("reason"),
        category=of_records("category"),
        turns=of_records("turns").astype(int),
        prompt_tokens=of_records("prompt_tokens").astype(int),
        completion_tokens=of_records("completion_tokens").astype(int),
        reasoning_tokens=[record.reasoning_tokens or 0 for record in records],
        cost=frame["cost"],
        prompt=of_records("prompt"),
        reply=of_records("reply"),
        transcript=as_objects([record.messages() for record in records]),
    )
    optional = {
        "id": [instance.own_id for instance in instances],
        "covered": [record.covered for record in records],
    }
    for name, values in optional.items():
        if any(value is not None for value in values):
            view[name] = _typed(values)
    if any(instance.also_right for instance in instances):
        rows = zip(instances, frame["answer_type"].tolist(), names, strict=True)
        others = [[with_names(x, *rest) for x in one.also_right or ()] for one, *rest in rows]
        view["also_right"] = as_objects(others)
    _add_columns(view, "details", [record.details or {} for record in records])
    _add_columns(view, "metadata", [instance.metadata or {} for instance in instances])
    return view


def _add_columns(view: pd.DataFrame, prefix: str, rows: Sequence[Mapping[str, Any]]) -> None:
    """One for each key. It gets the prefix only if its name is taken."""
    for key in dict.fromkeys(key for row in rows for key in row):
        view[f"{prefix}.{key}" if key in view else key] = _typed([row.get(key) for row in rows])


def _typed(values: Sequence[Any]) -> pd.Series:
    """Truth values and numbers can be averaged, also where some records have none."""
    column = as_objects(values)
    return column.astype(_NUMBER_TYPES.get(pd.api.types.infer_dtype(column), object))


def comparisons_view(sections: Sequence[Section]) -> pd.DataFrame:
    rows = []
    for section in sections:
        for one in section.comparisons:
            low, high = one["difference_ci"] or (None, None)
            own = {"low": low, "high": high, "left_out": sum(one["left_out"].values())}
            rows.append({"task": section.task, "dataset": section.dataset, **one, **own})
    return pd.DataFrame(rows, columns=list(_COMPARISON_TYPES)).astype(_COMPARISON_TYPES)
