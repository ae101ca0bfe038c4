"""Lengths of time in words."""

_UNITS = ((86_400, "day", 2), (3_600, "hour", 2), (60, "minute", 1))


def span(seconds: float) -> str:
    """Such as `90 minutes`, `14 hours` or `3 days`."""
    size, unit = next(
        ((size, unit) for size, unit, least in _UNITS if seconds >= size * least), (1, "second")
    )
    count = max(0, round(seconds / size))
    return f"{count} {unit}{'' if count == 1 else 's'}"
