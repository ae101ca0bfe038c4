"""A source that reads several services, any of which may fail alone."""

from collections.abc import Callable, Iterable

from ..core.errors import SourceError
from ..services.threads import spawn

Part = Callable[[], str | None]


def side_by_side(parts: Iterable[Part]) -> tuple[list[str], list[str]]:
    """What the parts say, in order, and why the others failed. Raises if every one failed."""
    said: list[str] = []
    errors: list[SourceError] = []
    calls = [spawn(part, "source-part") for part in parts]
    for call in calls:
        try:
            said += filter(None, [call.result()])
        except SourceError as error:
            errors.append(error)
    if errors and len(errors) == len(calls):
        raise errors[0]
    return said, list(dict.fromkeys(map(str, errors)))
