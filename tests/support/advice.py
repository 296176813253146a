"""Following the advice in a refusal, as a user would."""

import re

import yaml


def advised_options(refusal):
    """The `read_graph` options that a refusal advises for what the file seems to be."""
    first = re.search(r"give ((?:data\.\w+=(?:\[.*?\]|\w+) ?)+)", str(refusal).split(" If ")[0])
    settings = re.findall(r"data\.(\w+)=(\S+)", first[1]) if first else []
    return {name: yaml.safe_load(value) for name, value in settings}
