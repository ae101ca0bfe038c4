"""Meetings that are about to start, as alerts."""

import hashlib
from collections.abc import Sequence
from datetime import datetime, timedelta

from ...core.alert import Alert
from ...services.profile import Profile
from ...text.phrases import day, quoted
from .entries import Entry

KNOWN_AHEAD_S = 30 * 60
"""Offers inside a turn know of a meeting this early, even if its alert is not yet due."""
LEAST_LEAD_S = 7 * 60
"""Ticks can be six minutes apart, and a shorter lead could fall between two."""


def meeting_alerts(entries: Sequence[Entry], now: datetime, profile: Profile) -> list[Alert]:
    """`now` and the entries are in the reader's zone."""
    usual, alerts = (profile.settings().proactive.lead_minutes * 60,), []
    for each in entries:
        leads = {max(lead, LEAST_LEAD_S) for lead in each.reminders or usual}
        left = each.start.timestamp() - now.timestamp()
        if each.is_meeting and 0 <= left <= max(KNOWN_AHEAD_S, *leads):
            alerts.append(_alert(each, now, sum(lead < left for lead in leads), len(leads)))
    return alerts


def _alert(meeting: Entry, now: datetime, leads_to_come: int, leads: int) -> Alert:
    """Each of an event's reminders is a fact of its own, so each is sent."""
    start, lingering = meeting.start, leads_to_come == leads
    name = hashlib.sha256(meeting.title.casefold().encode()).hexdigest()[:8]
    stage = f":{leads_to_come}" if leads_to_come and not lingering else ""
    title, place = quoted(meeting.title), f" ({meeting.place})" if meeting.place else ""
    near = start.date() == now.date() or start - now < timedelta(hours=6)
    clock = f"{start:%H:%M}" if near else f"{start:%H:%M} ({start.date()})"
    return Alert(
        f"meeting:{name}:{start.timestamp():.0f}{stage}",
        f"{title} starts at {start:%H:%M %Z}{'' if near else f' on {day(start)}'}{place}.",
        kind="meeting",
        due=start.timestamp(),
        lingering=lingering,
        values={"title": title, "time": clock, "place": place},
    )
