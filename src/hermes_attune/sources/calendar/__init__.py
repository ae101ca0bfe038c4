"""Meetings and deadlines from .ics files and feeds, CalDAV and Google Calendar."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta, tzinfo
from functools import partial

from ...core.alert import Alert
from ...services.profile import Profile
from ...settings.sources import CalendarOptions
from ...text.phrases import some
from ..days import Span, to_the_hour
from ..mentions import is_sure, thread
from ..protocol import BuiltInSource, SourceTurn
from ..response_cache import is_afresh
from . import agenda, question
from .alerts import meeting_alerts
from .entries import DAYS_AHEAD, Entry, Window, in_zone
from .google import find_script
from .origins import Origins, is_local
from .question import Question

SEARCHED_DAYS = 90
UNNAMED_DAYS = 7
"""For a question that names no day."""
SHARE_OF_WAIT = 0.8
"""A slow calendar is left out in time for the others to reach the turn."""
_NO_TITLE = f"No title in the next {SEARCHED_DAYS} days names this, though it may have another."
_LOOK_UP = "look-up"
"""In place of a topic for "where is the …?", which is answered only if a title matches."""
_TODAY = "today"
"""In place of a topic for someone who is short of time, and has not asked."""

logger = logging.getLogger(__name__)


class Source(BuiltInSource):
    name = "calendar"
    poll_interval = 60
    topics = frozenset({"schedule"})

    def __init__(self, options: CalendarOptions, profile: Profile) -> None:
        self._profile = profile
        self._origins = Origins(options, profile)
        self._logged: set[str] = set()
        self.remote = (
            bool(options.caldav_url or options.public_urls)
            or not all(map(is_local, options.urls))
            or (options.google and find_script(profile.host.home) is not None)
        )

    def asked(self, turn: SourceTurn, topics: Mapping[str, float]) -> Mapping[str, float]:
        if asked := _question(turn, topics):
            return {"schedule" if asked.agenda else _LOOK_UP: 1.0}
        return {_TODAY: 0.0} if "urgency" in turn.signals or "overwhelm" in turn.signals else {}

    def variant(self, turn: SourceTurn, topics: Mapping[str, float]) -> str:
        return repr(_question(turn, topics))

    def covered(self, topics: Mapping[str, float], answer: str, polled: str) -> float:
        return agenda.share_listed(polled, answer)

    def poll(self, zone: tzinfo) -> str | None:
        now = datetime.fromtimestamp(self._profile.store.clock(), zone)
        return agenda.coming_up(self._read(now)[0], now)

    def fetch(self, turn: SourceTurn, topics: Mapping[str, float]) -> str | None:
        now, asked = datetime.fromtimestamp(turn.now, turn.zone), _question(turn, topics)
        if _TODAY in topics:
            return agenda.rest_of_today(self._read(now)[0], now)
        # The runtime has no older answer to a new question, so it is made from the last copy.
        read = partial(self._read, now, or_last_copy=bool(turn.words))
        searched = Span(now.date(), now.date() + timedelta(SEARCHED_DAYS))
        by_title = asked.subject and not (asked.days and asked.agenda)
        entries, problems = read((searched,), asked.subject) if by_title else ([], [])
        if not (found := agenda.matches(entries, now, asked)) and asked.agenda:
            entries, problems = read(asked.days)
        caveat = f" Incomplete: {some(problems, 2)}." if problems else ""
        room = turn.room - len(caveat)
        if found:
            heading = f"In the calendar under such a title, {agenda.zone(now)}."
            return agenda.listed(heading, found, room) + caveat
        if not asked.agenda:
            return _NO_TITLE + caveat if asked.personal and asked.subject[0][0] == "#" else None
        if asked.days:
            return agenda.asked_days(entries, now, asked, room) + caveat
        days = UNNAMED_DAYS if turn.words and not asked.only else DAYS_AHEAD
        return agenda.coming(entries, now, days, room, asked.only) + caveat

    def alerts(self, now: float, zone: tzinfo) -> Sequence[Alert]:
        moment = datetime.fromtimestamp(now, zone)
        # An alert that is missing counts as over, so this waits for every calendar.
        return meeting_alerts(self._read(moment, patient=True)[0], moment, self._profile)

    def entries(self, now: datetime, days: int) -> tuple[list[Entry], list[str]]:
        """Those of so many days from the start of today, and what could not be read."""
        span = Span(now.date(), now.date() + timedelta(days - 1))
        entries, problems = self._read(now, (span,), patient=True)
        return [entry for _, entry in agenda.within(entries, span)], problems

    def _read(
        self,
        now: datetime,
        days: Sequence[Span] = (),
        subject: tuple[str, ...] = (),
        *,
        or_last_copy: bool = False,
        patient: bool = False,
    ) -> tuple[list[Entry], list[str]]:
        usual = Window.around(now.timestamp())
        window = usual.reaching(days[0].first, days[-1].last) if days else usual
        window = replace(window, subject=subject)
        wait_s = self._profile.settings().context_sources.asked_wait_s * SHARE_OF_WAIT
        listing = self._origins.read(
            window,
            usual=window == usual,
            or_last_copy=or_last_copy,
            wait_s=None if patient or is_afresh() else wait_s,
        )
        for problem in set(listing["problems"]) - self._logged:
            logger.warning("attune: calendar: %s", problem)
        self._logged = set(listing["problems"])
        assert now.tzinfo
        return in_zone(listing["rows"], now.tzinfo), list(dict.fromkeys(listing["problems"]))


def _question(turn: SourceTurn, topics: Mapping[str, float]) -> Question:
    now = to_the_hour(turn.now, turn.zone)
    return question.read(thread(turn.words, turn.transcript), now, is_sure(topics, "schedule"))
