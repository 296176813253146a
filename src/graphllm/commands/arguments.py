"""The command line, put in the form that Hydra's parser takes."""

_SWEEP = ("-m", "--multirun")
_ONLY_SHOWS = ("-c", "--cfg", "-i", "--info")


def for_hydra(arguments: list[str]) -> list[str]:
    """Scripts put -m among the overrides, where Hydra takes none, and beside flags such as --cfg.

    `+prompt.KEY=` may replace too, since a later release can ship wording under a user's key.
    """
    rest = [f"+{a}" if a.startswith("+prompt.") else a for a in arguments if a not in _SWEEP]
    only_shows = any(argument.partition("=")[0] in _ONLY_SHOWS for argument in rest)
    return ["-m", *rest] if len(rest) < len(arguments) and not only_shows else rest
