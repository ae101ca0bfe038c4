"""Meetings and deadlines from .ics files and feeds, CalDAV and Google Calendar."""

import hashlib
import logging
from collections.abc import Mapping, Sequence
from datetime import datetime, tzinfo

from ...alert import Alert
from ...settings.service_sources import CalendarOptions
from ...speaker import LOCAL
from ...workspace import Workspace
from ..protocol import BuiltInSource, SourceTurn
from ..toolkit.phrases import day, quoted, sentences, some
from ..zones import zone_of
from .agenda import agenda, describe, is_over
from .entries import DAYS_AHEAD, Entry, in_zone
from .google import find_script
from .origins import Origins

MENTION_WITHIN_S = 3_600
DEADLINE_WITHIN_S = 86_400
ALERT_WITHIN_S = 30 * 60
NEWS_WITHIN_S = 10 * 60
_PRESSED_FOR_TIME = ("urgency", "overwhelm", "planning")

logger = logging.getLogger(__name__)


class Source(BuiltInSource):
    name = "calendar"
    poll_interval = 60
    topics = frozenset({"schedule"})
    awaits = False

    def __init__(self, options: CalendarOptions, workspace: Workspace) -> None:
        self._workspace, self._owner = workspace, options.owner or LOCAL
        self._origins = Origins(options, workspace)
        self._logged: set[str] = set()
        self.remote = (
            bool(options.caldav_url)
            or any("://" in each or "${" in each for each in options.urls)
            or (options.google and find_script(workspace.host.home) is not None)
        )

    async def poll(self) -> str | None:
        now = self._now()
        entries, _ = self._read(now)
        meetings = [
            f"{day(each.start)} {describe(each, each.start.date())}"
            for each in _starting(entries, now, MENTION_WITHIN_S)
        ]
        deadlines = [
            f"{day(each.start)} {describe(each, each.start.date())}"
            for each in entries
            if each.kind == "deadline"
            and not is_over(each, now)
            and each.start.timestamp() - now.timestamp() <= DEADLINE_WITHIN_S
        ]
        return sentences(
            f"coming up ({now.tzname()}): {some(meetings, 3)}" if meetings else None,
            f"deadlines: {some(deadlines, 3)}" if deadlines else None,
        )

    async def on_signals(self, signals: dict[str, bool]) -> str | None:
        """The rest of today, for someone who is short of time or is planning it."""
        if signals.get("schedule") or not any(map(signals.get, _PRESSED_FOR_TIME)):
            return None
        now = self._now()
        entries, _ = self._read(now)
        if any(not is_over(each, now) and each.start.date() <= now.date() for each in entries):
            return agenda(entries, now, days=1, room=400)
        return None

    async def fetch(self, turn: SourceTurn, topics: Mapping[str, float]) -> str | None:
        now = datetime.fromtimestamp(turn.now, turn.zone)
        entries, problems = self._read(now)
        caveat = f" Incomplete: {some(problems, 2)}." if problems else ""
        return agenda(entries, now, DAYS_AHEAD, turn.room - len(caveat)) + caveat

    async def alerts(self, now: float) -> Sequence[Alert]:
        moment = datetime.fromtimestamp(now, self._zone())
        entries, _ = self._read(moment)
        return [_alert(each, now) for each in _starting(entries, moment, ALERT_WITHIN_S)]

    def _read(self, now: datetime) -> tuple[list[Entry], list[str]]:
        listing = self._origins.read(now.timestamp())
        for problem in set(listing["problems"]) - self._logged:
            logger.warning("attune: calendar: %s", problem)
        self._logged = set(listing["problems"])
        assert now.tzinfo
        return in_zone(listing["rows"], now.tzinfo), list(dict.fromkeys(listing["problems"]))

    def _zone(self) -> tzinfo:
        return zone_of(self._workspace, self._owner)

    def _now(self) -> datetime:
        return datetime.fromtimestamp(self._workspace.store.clock(), self._zone())


def _starting(entries: Sequence[Entry], now: datetime, within_s: float) -> list[Entry]:
    return [
        each
        for each in entries
        if each.is_meeting and 0 <= each.start.timestamp() - now.timestamp() <= within_s
    ]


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
