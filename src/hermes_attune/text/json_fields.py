"""Reading an outside service's JSON, where any field may be missing, null or of another type."""

import math
from datetime import UTC, datetime
from typing import Any, TypeVar

T = TypeVar("T")


def at(value: object, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def records(value: object) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def number(value: object, default: T) -> float | T:
    try:
        parsed = float(str(value))
    except ValueError:
        return default
    return parsed if math.isfinite(parsed) else default


def instant(value: object) -> float | None:
    """Unix seconds of an ISO 8601 time. One without an offset is UTC."""
    try:
        parsed = datetime.fromisoformat(str(value))
    except ValueError:
        return None
    return parsed.replace(tzinfo=parsed.tzinfo or UTC).timestamp()
