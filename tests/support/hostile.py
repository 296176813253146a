"""Completions that could crash or stall a reward. benchmarks/rewards.py times them."""

import random
import string

SIZE = 100_000


def _filled(piece):
    return piece * (SIZE // len(piece))


_NOISE = "".join(random.Random(0).choices(string.printable + "├└─│«»→", k=SIZE))
_ENTITIES = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(9))
_RUNS = [" ", "\n", "(", "[", "-", "_", "1", "1,", "1: ", "a ", '"', "<", "<!--", "<edge ", "```\n"]
_RUNS += ["<graph>and</graph>", ") ", ") #", "a list "]
_RUNS += ["<answer>", "<think>", "</think>", "answer: ", "│ ", "(1,2)", "1\n", "*", "{", "1: [2]\n"]

HOSTILE = {
    "empty": "",
    "nested tags": "<graph>" * 7000 + "</graph>" * 7000,
    "unclosed tags": _filled("<graph>"),
    "noise": _NOISE,
    "noise as a graph": f"<graph>{_NOISE}</graph>",
    "XML entities": f'<graph><!DOCTYPE g [<!ENTITY e0 "x">{_ENTITIES}]><node id="&e9;"/></graph>',
    **{f"only {run!r}": _filled(run) for run in _RUNS},
    **{f"graph of {run!r}": f"<graph>1{_filled(run)}?</graph>" for run in _RUNS},
    **{f"graph from {run!r}": f"<graph>{_filled(run)}?</graph>" for run in _RUNS},
    **{f"graph of {run!r} and a quote": f'<graph>{_filled(run)}"</graph>' for run in _RUNS},
    **{f"answer of {run!r}": f"<answer>1{_filled(run)}?</answer>" for run in _RUNS},
}
