"""Meetings that are about to start, as alerts."""

import hashlib
from collections.abc import Sequence
from datetime import datetime

from ...core.alert import Alert
from ...services.profile import Profile
from ...text.phrases import quoted
from .agenda import starting
from .entries import Entry

ALERT_WITHIN_S = 30 * 60
NEWS_WITHIN_S = 10 * 60


def meeting_alerts(entries: Sequence[Entry], now: datetime, profile: Profile) -> list[Alert]:
    """`now` and the entries are in the reader's zone."""
    return [_alert(each, now.timestamp()) for each in starting(entries, now, ALERT_WITHIN_S)]


def _alert(meeting: Entry, now: float) -> Alert:
    start = meeting.start.timestamp()
    name = hashlib.sha256(meeting.title.casefold().encode()).hexdigest()[:8]
    place = f" ({meeting.place})" if meeting.place else ""
    return Alert(
        f"meeting:{name}:{start:.0f}",
        f"{quoted(meeting.title)} starts at {meeting.start:%H:%M %Z}{place}.",
        kind="meeting",
        due=start,
        lingering=start - now > NEWS_WITHIN_S,
    )
