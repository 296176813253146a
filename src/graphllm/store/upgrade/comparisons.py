"""Comparisons of format 1, in which a verdict and its caveats were a sentence."""

import re
from collections.abc import Mapping
from typing import Any

_CAUSES = {"too long": "too_long", "failed": "error", "with no number for an answer": "no_number"}
_COUNT = r"([\d,]+) (unparsed|truncated|too long|failed|with no number for an answer)"
_COUNTS = rf"(?:{_COUNT}(?:, )?)+"
# The caveats that name sides, each by the words that opened it.
_OPENINGS = {
    "depends_on_failures": "the verdict depends on the failures of ",
    "no_answers": "no answers were read from ",
    "mostly_unread": "most of the gap is replies with no answer (",
}


def upgraded_search(summary: Mapping[str, Any]) -> dict[str, Any]:
    """The content of a search.json of format 1."""
    comparison = summary["comparison"]
    return {**summary, "format": 2, "comparison": comparison and upgraded_comparison(comparison)}


def upgraded_comparison(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Format 1 also held figures that its `estimable` and `conclusion` called groundless."""
    comparison = dict(stored)
    comparison["label"] = comparison.pop("series")
    sentence = comparison.pop("conclusion", stored["verdict"])
    if not comparison.pop("estimable", True):
        comparison |= dict.fromkeys(["difference_ci", "instances_needed"])
    if sentence.startswith("not compared"):
        comparison |= dict.fromkeys(["difference", "p_value", "p_adjusted"])
    verdict = next((word for word in ("better", "worse") if sentence.startswith(word)), "unclear")
    caveats = _caveats(sentence, [stored[stored["of"]], stored["against"]])
    return comparison | {"verdict": verdict, "caveats": caveats, "more_instances": None}


def _caveats(sentence: str, names: list[str]) -> dict[str, dict[str, Any]]:
    caveats: dict[str, dict[str, Any]] = {}
    if sentence.endswith("no instance in common"):
        caveats["no_common_instances"] = {}
    if few := re.search(r"too few independent instances to tell \((\d+)", sentence):
        caveats["too_few_clusters"] = {"clusters": int(few[1])}
    if "the gap never varies" in sentence:
        caveats["constant_gap"] = {}
    for caveat, opening in _OPENINGS.items():
        if rest := sentence.partition(opening)[2]:
            caveats[caveat] = {name: own for name in names if (own := _counts(rest, name))}
    return caveats


def _counts(text: str, name: str) -> dict[str, int]:
    """From "b (3 unparsed, 2 truncated)" or "b: 3 unparsed"."""
    side = re.search(rf"(?:^|\) (?:and|or) ){re.escape(name)}(?: \(|: )({_COUNTS})", text)
    found = re.findall(_COUNT, side[1]) if side else []
    return {_CAUSES.get(words, words): int(count.replace(",", "")) for count, words in found}
