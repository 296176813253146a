"""Which versions of packages are installed."""

from importlib.metadata import PackageNotFoundError, version


def installed_version(package: str) -> str | None:
    """None for one that a run does without, such as openai, and for a bare checkout."""
    try:
        return version(package)
    except PackageNotFoundError:
        return None
