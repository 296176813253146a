"""Hydra's and the system's errors in one line: the cause, then the fix."""

import re
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from typing import NoReturn

from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from graphllm.cli.invocation import SINGLE_CHOICES
from graphllm.core.api_keys import hide_assigned_keys
from graphllm.core.composing import Composer, describe_missing
from graphllm.core.errors import UserError, first_line
from graphllm.core.nested import flatten
from graphllm.core.plug_ins import raised_in_plug_in
from graphllm.core.presets import CONF_DIR, as_dict

_SEE_HELP = "see `python -m graphllm --help`."


def refuse(message: str) -> NoReturn:
    print(f"error: {message}", file=sys.stderr)
    sys.exit(1)


def explain(error: BaseException, arguments: Sequence[str]) -> str | None:
    """The line for a mistake of the user's, or None for a fault of the program's."""
    line = _explain(error, arguments)
    return hide_assigned_keys(line) if line and "extra_body" in line else line


def _explain(error: BaseException, arguments: Sequence[str]) -> str | None:
    if isinstance(error, UserError):
        return str(error)
    if raised_in_plug_in(error):
        return None
    if isinstance(error, MissingConfigException) and error.missing_cfg_file:
        return describe_missing(error)
    if isinstance(error, OverrideParseException):
        return (
            f"Cannot read the override {error.override}; write key=value or key=[a,b], in quotes "
            "if it holds spaces or braces."
        )
    if isinstance(error, ValueError) and str(error).startswith("Config group override must"):
        return "A preset is chosen by name; for no encoder or baseline write [], as in baseline=[]."
    if isinstance(error, HydraException):
        return _explain_override(error, arguments)
    if isinstance(error, OmegaConfBaseException | YAMLError):
        return f"The config is not valid ({' '.join(str(error).split())}); mend that entry."
    if isinstance(error, BrokenPipeError):
        return "The output was closed before its end; send it to a file, and read that."
    if type(error).__module__.startswith("submitit"):
        return f"The sweep did not finish on SLURM ({first_line(error)}); mend that, and rerun."
    if "Could not detect" in str(error) and "slurm" in str(error):
        return "This machine has no SLURM; submit from a login node, or drop hydra/launcher."
    # torch and safetensors report a full disk in errors of their own.
    if not isinstance(error, OSError) and re.search(
        "No space left|enforce fail at inline_c", str(error)
    ):
        return "A file could not be written; free some disk space, and rerun to resume."
    if isinstance(error, OSError) and error.strerror:
        return (
            f"{error.strerror}: {error.filename or 'a file of the run'}; mend that, or point "
            "run_dir, cache_dir or data.root elsewhere, and rerun."
        )
    return None


def _explain_override(error: HydraException, arguments: Sequence[str]) -> str:
    message = first_line(error)
    if unknown := re.match(r"Could not override '([^']+)'", message):
        nearest = get_close_matches(unknown[1], _known_keys(arguments), n=1)
        fix = f"did you mean {nearest[0]}? Or {_SEE_HELP}" if nearest else _SEE_HELP
        return f"There is no setting {unknown[1]} in this run's config; {fix}"
    if ambiguous := re.match(r"Ambiguous value for argument '([^=]+)=(.*)'", message):
        key, value = ambiguous.groups()
        as_list = "" if key in SINGLE_CHOICES else f"write {key}=[{value}], or "
        return f"{key}={value} gives several values; {as_list}add -m to sweep."
    if error.__cause__ is not None:
        message += f": {first_line(error.__cause__)}"
    return f"{message}; {_SEE_HELP}"


def _known_keys(arguments: Sequence[str]) -> list[str]:
    """The config groups, and the keys of the config under the presets that `arguments` choose."""
    groups = [folder.name for folder in CONF_DIR.iterdir() if folder.is_dir()]
    choices = [a for a in arguments if (CONF_DIR / f"{a.replace('=', '/', 1)}.yaml").is_file()]
    return [*groups, *flatten(as_dict(Composer.of_folder().config(choices), resolve=False))]
