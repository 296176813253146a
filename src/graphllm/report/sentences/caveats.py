"""A comparison's caveats and counts in words."""

from collections.abc import Mapping
from typing import Any

from graphllm.analysis.verdicts import FEWEST_CLUSTERS, Caveat

_CAUSES = {
    "unparsed": "unparsed",
    "truncated": "truncated",
    "too_long": "too long",
    "error": "failed",
    "missing": "not asked of both",
    "no_number": "with no number for an answer",
}
_FIXES = {
    "error": "rerun to retry the failed requests",
    "too_long": "compare by report.metric=solved",
    "no_number": "compare by report.metric=relative_error",
}


def verdict_text(comparison: Mapping[str, Any]) -> str:
    """As in "worse; no answers were read from b (40 unparsed)"."""
    return "; ".join([comparison["verdict"], *remarks(comparison)])


def remarks(comparison: Mapping[str, Any]) -> list[str]:
    """What it would take to tell, if the verdict is unclear, and then the caveats."""
    if not comparison["more_instances"]:
        return caveat_clauses(comparison)
    return [needed_clause(comparison), *caveat_clauses(comparison)]


def needed_clause(comparison: Mapping[str, Any]) -> str:
    cost = comparison["more_cost"]
    dollars = "" if cost is None else f" (${cost:,.2f})" if cost >= 0.01 else " (under a cent)"
    return f"about {comparison['more_instances']:,} more instances{dollars} would decide it"


def caveat_clauses(comparison: Mapping[str, Any]) -> list[str]:
    return [caveat_clause(*one) for one in comparison["caveats"].items()]


def caveat_clause(caveat: str, details: Mapping[str, Any]) -> str:
    match Caveat(caveat):
        case Caveat.NO_COMMON_INSTANCES:
            return "no instance in common"
        case Caveat.DEPENDS_ON_FAILURES:
            causes = {cause for counts in details.values() for cause in counts}
            fixes = " and ".join(fix for cause, fix in _FIXES.items() if cause in causes)
            return f"the verdict depends on the failures of {_sides(details, 'and')}, so {fixes}"
        case Caveat.NO_ANSWERS:
            return f"no answers were read from {_sides(details, 'or')}"
        case Caveat.TOO_FEW_CLUSTERS:
            counts = f"{details['clusters']}, and a test needs {FEWEST_CLUSTERS}"
            return f"too few independent instances to tell ({counts})"
        case Caveat.CONSTANT_GAP:
            return "the gap never varies between instances, so there is no interval"
        case Caveat.MOSTLY_UNREAD:
            [(name, unread)] = details.items()
            return f"most of the gap is replies with no answer ({name}: {counted_causes(unread)})"


def counted_causes(counts: Mapping[str, int]) -> str:
    """As in "20 too long, 1 failed"."""
    return ", ".join(f"{n:,} {words}" for why, words in _CAUSES.items() if (n := counts.get(why)))


def why_no_figure(outcomes: Mapping[str, int]) -> str:
    """For records of which none was answered, from the counts of their outcomes."""
    return " or ".join(_CAUSES[why] for why in ("too_long", "error") if outcomes[why])


def _sides(counts: Mapping[str, Mapping[str, int]], conjunction: str) -> str:
    return f" {conjunction} ".join(
        f"{name} ({counted_causes(own)})" for name, own in counts.items()
    )
