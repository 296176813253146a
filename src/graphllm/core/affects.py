"""Marks with which a setting says what it affects, as in `device: Annotated[str, Affects.NOTHING]`.

A setting with no mark affects the results: it enters the run's hash, tells runs apart in a report
and, under `llm`, enters each reply's key. A null value enters no hash, so a new setting whose
default is null leaves the folders and replies of earlier releases as they are.
"""

from collections.abc import Iterator
from enum import Enum, auto
from typing import get_args

from pydantic import BaseModel
from pydantic.fields import FieldInfo


class Affects(Enum):
    # Only how or where the work is done, or how it is reported.
    NOTHING = auto()
    # Which arms there are, or their prompts. Each record checks those, so a folder may mix them.
    ARMS = auto()
    # Only how many instances or replies there are, so a report pools runs that differ in it.
    SAMPLE = auto()
    # Only the arms that refer to it.
    ARM_DEFAULT = auto()
    # Only the arms that read the text or the features of nodes.
    NODE_INPUTS = auto()
    # Names a file whose content counts, so the file may move.
    FILE_CONTENT = auto()
    # Left out of the run's hash at its default value. For a new setting whose default is not null.
    ONLY_IF_CHANGED = auto()
    # Which model answers. A reply's key takes that from `Backend.describe` and the prompt.
    MODEL = auto()
    # How text is generated. It is in the key of every generated reply, also when it is null.
    SAMPLING = auto()


def marks_of(field: FieldInfo) -> set[Affects]:
    return {mark for mark in field.metadata if isinstance(mark, Affects)}


def marked_keys(schema: type[BaseModel], *marks: Affects) -> frozenset[str]:
    """The dotted keys of the settings that have any of `marks`, at any depth of `schema`."""
    return frozenset(key for key, field in fields_of(schema) if marks_of(field) & set(marks))


def fields_of(schema: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, FieldInfo]]:
    """Every field by its dotted key, each section before its own fields."""
    for name, field in schema.model_fields.items():
        key = prefix + (field.alias or name)
        yield key, field
        for section in (field.annotation, *get_args(field.annotation)):
            if isinstance(section, type) and issubclass(section, BaseModel):
                yield from fields_of(section, f"{key}.")
