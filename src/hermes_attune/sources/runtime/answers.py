"""Turning whatever a source returned into safe JSON for the cache."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from datetime import datetime
from itertools import islice
from typing import Any

from ...core.alert import Alert
from ...core.errors import SourceError
from ...text.safe import quote_safe
from .registered import digest

MAX_TEXT_CHARS = 2_000
MAX_ALERTS = 200
MAX_ALERT_CHARS = 300


def as_text(answer: object) -> str:
    if not answer:
        return ""
    if isinstance(answer, bytes):
        answer = answer.decode("utf-8", "replace")
    elif isinstance(answer, Mapping | list | tuple | int | float):
        answer = json.dumps(answer, ensure_ascii=False, default=str)
    if not isinstance(answer, str):
        raise SourceError(f"it returned a {type(answer).__name__}; return text or None")
    return quote_safe(answer, MAX_TEXT_CHARS)


def as_alerts(answer: object) -> list[dict[str, Any]]:
    """Takes strings, and mappings or objects with `text` and any other fields of an Alert."""
    if not answer:
        return []
    if isinstance(answer, str | Mapping) or not isinstance(answer, Iterable):
        answer = [answer]
    return [asdict(_alert(each)) for each in islice(answer, MAX_ALERTS) if each]


def _alert(given: object) -> Alert:
    def field(name: str) -> Any:
        return given.get(name) if isinstance(given, Mapping) else getattr(given, name, None)

    written = given if isinstance(given, str) else field("text") or field("message")
    if not isinstance(written, str):
        raise SourceError("an alert must be a string, or have a `text`")
    return Alert(
        key=str(field("key") or field("id") or digest(written)),
        text=quote_safe(written, MAX_ALERT_CHARS),
        kind=str(field("kind") or ""),
        since=_seconds(field("since")),
        due=_seconds(field("due")),
        lingering=bool(field("lingering")),
        subject=str(field("subject") or ""),
        values=given.values if isinstance(given, Alert) else {},
    )


def _seconds(value: object) -> float | None:
    if isinstance(value, datetime):
        return value.timestamp()
    if value is None or isinstance(value, int | float):
        return value
    raise SourceError("an alert's `since` and `due` must be Unix seconds or datetimes")
