"""The YAML presets in conf/, and turning their settings into checked objects."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, cast, get_origin, get_type_hints

import yaml
from hydra.errors import InstantiationException
from hydra.utils import instantiate
from omegaconf import DictConfig, OmegaConf
from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from graphllm.core.composing import CONF_DIR as CONF_DIR
from graphllm.core.composing import Composer
from graphllm.core.errors import UserError, first_line
from graphllm.core.names_as_text import quote_names_in_yaml

# Classes that a user's copy of a shipped preset may name, and a preset that shows today's settings.
_REMOVED_ENCODERS = {
    "graphllm.encoders.structure.StructureEncoder": "cl_owl",
    "graphllm.encoders.plain.FormatEncoder": "edge_list",
}


class Configured(BaseModel):
    """An object whose fields are settings: typed, fixed once made, and with no unknown names."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


def checked_fields(kind: type, settings: Mapping[str, Any]) -> BaseModel:
    """`settings` and the defaults, checked against the annotations of a class that is no model."""
    fields: dict[str, Any] = {
        name: (hint, getattr(kind, name, ...))
        for name, hint in get_type_hints(kind, include_extras=True).items()
        if ClassVar not in (hint, get_origin(hint)) and not name.startswith("_")
    }
    config = Configured.model_config | ConfigDict(arbitrary_types_allowed=True)
    return create_model(kind.__name__, __config__=config, **fields)(**settings)


def names_a_file(name: str | Path) -> bool:
    return Path(name).suffix.lower() in (".yaml", ".yml")


def load_preset(group: str, name: str | Path, composer: Composer | None = None) -> dict[str, Any]:
    """A preset of `group` by its name, or a YAML file of the same form. `${...}` stays as it is.

    A name is that of a shipped preset, or of one in the folders of `composer`.
    """
    if names_a_file(name):
        return _read_preset(group, Path(name), composer)
    if composer is None:
        return deepcopy(_shipped_preset(group, str(name)))
    return as_dict(composer.preset(group, str(name)), resolve=False)


@cache
def _shipped_preset(group: str, name: str) -> dict[str, Any]:
    return load_preset(group, name, Composer.of_folder())


def _read_preset(group: str, path: Path, composer: Composer | None) -> dict[str, Any]:
    try:
        preset = yaml.safe_load(quote_names_in_yaml(_yaml_text(path)))
    except (OSError, yaml.YAMLError) as error:
        cause = " ".join(str(error).split())  # YAML's later lines say where
        raise UserError(f"Cannot read {path} ({cause}); give a YAML file.") from None
    if not isinstance(preset, dict):
        raise UserError(f"{path} holds no settings; write them as 'key: value' lines.")
    # As in Hydra, a file may build on presets of its group.
    names = (str(base) for base in preset.pop("defaults", None) or () if base != "_self_")
    bases = [load_preset(group, name, composer) for name in names]
    return as_dict(cast(DictConfig, OmegaConf.merge(*bases, preset)), False) if bases else preset


def _yaml_text(path: Path) -> str:
    """The file's text, decoded as YAML's own reader does it."""
    return yaml.reader.Reader(path.read_bytes()).buffer.rstrip("\0")


def as_dict(config: DictConfig, resolve: bool = True) -> dict[str, Any]:
    return cast(dict[str, Any], OmegaConf.to_container(config, resolve=resolve))


def build(where: str, settings: Mapping[str, Any], /, **objects: Any) -> Any:
    """Make the `_target_` of `settings`. `where` is their place in the config, for errors."""
    if "_target_" not in settings:
        raise UserError(f"{where} has no _target_; set it to the dotted path of a class.")
    if example := _REMOVED_ENCODERS.get(str(settings["_target_"])):
        raise UserError(
            f"{where} names {settings['_target_']}, which is now graphllm.encoders.composed."
            f"ComposedEncoder; rewrite its settings like those in conf/encoder/{example}.yaml."
        )
    try:
        make = instantiate({"_target_": settings["_target_"]}, _partial_=True)
    except InstantiationException as error:
        cause: BaseException = error
        while cause.__cause__:  # Hydra wraps the import's own error twice
            cause = cause.__cause__
        raise UserError(
            f"Cannot import {settings['_target_']} for {where} ({first_line(cause)}); install it "
            "or put it on PYTHONPATH."
        ) from None
    arguments = {key: settings[key] for key in settings if key != "_target_"} | objects
    with checking(where):
        try:
            return make(**arguments)
        except TypeError:
            _check_signature(where, make, arguments)
            raise


def _check_signature(where: str, make: Callable[..., Any], arguments: Mapping[str, Any]) -> None:
    try:
        inspect.signature(make).bind(**arguments)
    except TypeError as error:
        raise UserError(f"The settings of {where} do not fit ({error}); mend them.") from None


@contextmanager
def checking(where: str = "") -> Iterator[None]:
    """Report settings that fail validation as a `UserError`."""
    try:
        yield
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(part for part in (where, *problem["loc"]) if isinstance(part, str) and part)
        if problem["type"] == "extra_forbidden":
            # The value is not echoed: it could be an API key.
            raise UserError(f"There is no setting {key}; remove it or mend its name.") from None
        if problem["type"] == "missing":
            raise UserError(f"The setting {key} is missing; give it a value.") from None
        if problem["type"] == "dict_type" and key.endswith("._target_"):
            raise UserError(
                f"{key} has no name; nest the settings under one, as in "
                f"'mine: {{_target_: {problem['input']}}}'."
            ) from None
        if problem["type"] == "value_error":
            raise UserError(str(problem["ctx"]["error"])) from None
        fix = problem["msg"].replace("Input should", "it should")
        fix = re.sub("a valid (tuple|list)", "a list, as in [a,b]", fix)
        raise UserError(
            f"{key}={problem['input']!r} is not valid; {fix[0].lower()}{fix[1:]}."
        ) from None
