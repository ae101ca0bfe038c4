"""Meetings and deadlines from .ics files and feeds, CalDAV and Google Calendar."""

import hashlib
import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta, tzinfo
from functools import lru_cache

from ...core.alert import Alert
from ...core.speaker import LOCAL
from ...services.profile import Profile
from ...services.zones import zone_of
from ...settings.service_sources import CalendarOptions
from ...text.keywords import fold
from ...text.phrases import day, quoted, sentences, some
from ..protocol import BuiltInSource, SourceTurn
from ..response_cache import is_afresh
from . import day_words, question
from .agenda import agenda, asked_days, describe, includes, is_over, matches
from .entries import DAYS_AHEAD, Entry, Window, in_zone
from .google import find_script
from .origins import Origins, is_local
from .question import Question, Span

MENTION_WITHIN_S = 3_600
DEADLINE_WITHIN_S = 86_400
ALERT_WITHIN_S = 30 * 60
NEWS_WITHIN_S = 10 * 60
SEARCHED_DAYS = 90
SHARE_OF_WAIT = 0.8
"""A slow calendar is left out in time for the others to reach the turn."""
FOLLOW_UP_CHARS = 40
LEAST_ROOM = 250
"""For the coming days, after the answer to the question itself."""
_LOOK_UP = "look-up"
"""In place of a topic for "when is the …?", which is answered only if a title matches."""
_PRESSED_FOR_TIME = ("urgency", "overwhelm", "planning")

logger = logging.getLogger(__name__)


class Source(BuiltInSource):
    name = "calendar"
    poll_interval = 60
    topics = frozenset({"schedule"})

    def __init__(self, options: CalendarOptions, profile: Profile) -> None:
        self._profile, self._owner = profile, options.owner or LOCAL
        self._origins = Origins(options, profile)
        self._logged: set[str] = set()
        self.remote = (
            bool(options.caldav_url or options.public_urls)
            or not all(map(is_local, options.urls))
            or (options.google and find_script(profile.host.home) is not None)
        )

    def mentioned(self, words: str, notes: Sequence[str]) -> Mapping[str, float]:
        if topics := super().mentioned(words, notes):
            return topics
        just_asked = notes and f"\n{self.name} (data, for this" in notes[-1]
        follows_up = just_asked and len(words) <= FOLLOW_UP_CHARS and words.endswith(("?", "？"))
        if follows_up and question.read(words, self._now()).days:  # "and Friday?"
            return {"schedule": 1.0}
        asks_when = len(words) <= question.BRIEF_CHARS and day_words.WHEN_IS.search(fold(words))
        return {_LOOK_UP: 1.0} if asks_when else {}

    def variant(self, turn: SourceTurn) -> str:
        return repr(_question(turn))

    def covers_poll(self, turn: SourceTurn, topics: Mapping[str, float]) -> bool:
        asked, today = _question(turn), datetime.fromtimestamp(turn.now, turn.zone).date()
        if asked.days:
            return includes(asked.days, today)
        return "schedule" in topics and not asked.subject

    def poll(self) -> str | None:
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

    def on_signals(self, signals: dict[str, bool]) -> str | None:
        """The rest of today, for someone who is short of time or is planning it."""
        if signals.get("schedule") or not any(map(signals.get, _PRESSED_FOR_TIME)):
            return None
        now = self._now()
        entries, _ = self._read(now)
        if any(not is_over(each, now) and each.start.date() <= now.date() for each in entries):
            return agenda(entries, now, days=1, room=400)
        return None

    def fetch(self, turn: SourceTurn, topics: Mapping[str, float]) -> str | None:
        now = datetime.fromtimestamp(turn.now, turn.zone)
        asked = _question(turn)
        if not (asked.subject or "schedule" in topics):
            return None
        searched = Span(now.date(), now.date() + timedelta(SEARCHED_DAYS))
        days = (searched,) if asked.subject else asked.days
        # The registry has no older answer to a new question, so it is made from the last copy.
        subject = () if asked.days else tuple(asked.subject)
        entries, problems = self._read(now, days, subject, or_last_copy=bool(days))
        caveat = f" Incomplete: {some(problems, 2)}." if problems else ""
        room, parts = turn.room - len(caveat), []
        if asked.days:
            parts.append(asked_days(entries, now, asked, room))
        elif found := matches(entries, now, asked.subject, room):
            parts.append(found)
        room -= sum(len(part) + 1 for part in parts)
        if "schedule" in topics and (not parts or (room >= LEAST_ROOM and not asked.only_those)):
            usual = self._read(now, or_last_copy=True)[0] if days else entries
            parts.append(agenda(usual, now, DAYS_AHEAD, room))
        return " ".join(parts) + caveat if parts else None

    def alerts(self, now: float) -> Sequence[Alert]:
        moment = datetime.fromtimestamp(now, self._zone())
        # An alert that is missing counts as over, so this waits for every calendar.
        entries, _ = self._read(moment, patient=True)
        return [_alert(each, now) for each in _starting(entries, moment, ALERT_WITHIN_S)]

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

    def _zone(self) -> tzinfo:
        return zone_of(self._profile, self._owner)

    def _now(self) -> datetime:
        return datetime.fromtimestamp(self._profile.store.clock(), self._zone())


def _question(turn: SourceTurn) -> Question:
    # To the hour, and without its zone, so that one reading serves all of a turn's uses.
    now = datetime.fromtimestamp(turn.now, turn.zone)
    return _read_question(turn.words[-question.MAX_CHARS :], datetime(*now.timetuple()[:4]))


_read_question = lru_cache(maxsize=16)(question.read)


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
