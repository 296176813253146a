"""The error type for mistakes that the user can mend, and help with its wording."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(ValueError):
    """A mistake in the input. Its message is one line: the cause, then the fix."""


class MissingSplitError(UserError):
    """The data has nothing in the split that `data.split` names."""


def first_line(error: BaseException) -> str:
    """A library's error, short enough to quote inside a `UserError`."""
    lines = str(error).strip().splitlines()
    return lines[0].rstrip(". ") if lines else type(error).__name__


def suggest(name: str, choices: Iterable[str]) -> str:
    """The fix for a name that is not among `choices`."""
    known = sorted(choices)
    nearest = get_close_matches(name, known, n=1)
    listed = f"choose from {', '.join(known)}." if known else "remove it."
    return f"did you mean {nearest[0]}? Or {listed}" if nearest else listed
