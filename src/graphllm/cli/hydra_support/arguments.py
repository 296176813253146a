"""The command line, put in the form that Hydra's parser takes."""

import re

from hydra._internal.utils import get_args_parser

from graphllm.cli.hydra_support.typed_keys import with_keys_in_environment
from graphllm.config.given_questions import WITH_OWN_EXPERIMENT
from graphllm.core.names_as_text import quote_names_in_override

_SWEEP = ("-m", "--multirun")


def for_hydra(arguments: list[str]) -> list[str]:
    """Flags may stand among the overrides, where Hydra takes none, and -m beside --cfg.

    `+prompt.KEY=` may replace too, since a later release can ship wording under a user's key.
    Given questions get their own experiment, unless one is chosen.
    """
    parsed = get_args_parser().parse_intermixed_args(arguments)
    overrides = [f"+{item}" if item.startswith("+prompt.") else item for item in parsed.overrides]
    if not any(re.match(r"\W*experiment\b", item) for item in overrides):
        overrides += [f"experiment={n}" for n in WITH_OWN_EXPERIMENT if f"data={n}" in overrides]
    flags = [item for item in arguments if item not in parsed.overrides]
    if parsed.cfg or parsed.info:
        flags = [flag for flag in flags if flag not in _SWEEP]
    overrides = list(map(with_keys_in_environment, overrides))
    return [*map(quote_names_in_override, overrides), *flags]
