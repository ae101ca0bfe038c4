"""The local time, whenever the last that the model was told has gone stale."""

import re
from datetime import datetime, timedelta, tzinfo

from ..core.briefing import Contribution, Item, Priority
from ..formats.notes import SentNotes
from ..services.context import TurnContext
from ..services.profile import Profile
from ..services.zones import zone_name, zone_of, zone_of_turn
from ..store import journal
from ..text.keywords import fold
from ..text.phrases import span
from ..text.word_lists import WordLists

LEAD = "Local time: "
STALE_AFTER_S = 300
_SENT = re.compile(r"(?:\w+ (\S+) )?(\d\d):(\d\d)(?: \((.*?)\))?\.")
# strftime would follow the process's locale.
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_WORDS = WordLists(__file__, "reminders.txt")


def contribute(context: TurnContext) -> Contribution:
    now, notes = _now(context.turn.now, context.state.part(zone_of_turn)), context.transcript.notes
    line, gap_s = _clock(now, notes), context.settings.context_sources.time.gap_minutes * 60
    # While the clock is fresh the silence was short, and the journal need not be read.
    if (line or gap_s <= STALE_AFTER_S) and (gap := _gap(context)) >= gap_s:
        line = (
            f"{_whole(now)} The previous message was {span(gap)} ago; "
            "re-check facts that may have changed since."
        )
    lines = {"source time": line, "scheduler zone": _scheduler(context, now)}
    return Contribution([Item(name, text, Priority.TIME) for name, text in lines.items() if text])


def trial(profile: Profile) -> str:
    return _whole(_now(profile.store.clock(), zone_of(profile)))


def _now(at: float, zone: tzinfo) -> datetime:
    """Naive for the machine's own zone, which the C library reads faster than dateutil."""
    return datetime.fromtimestamp(at, zone if zone_name(zone) else None)


def _whole(now: datetime) -> str:
    return f"{LEAD}{_WEEKDAYS[now.weekday()]} {now:%Y-%m-%d %H:%M} ({_describe_zone(now)})."


def _clock(now: datetime, notes: SentNotes) -> str:
    """The hour alone while the date and zone that the model has seen still hold."""
    age_s = None
    for sent in filter(None, map(_SENT.match, notes.lines(LEAD))):
        if age_s is None:
            age_s = (
                3_600 * (now.hour - int(sent[2])) + 60 * (now.minute - int(sent[3])) + now.second
            )
        if sent[1]:
            if (sent[1], sent[4]) != (str(now.date()), _describe_zone(now)):
                break
            return "" if 0 <= age_s <= STALE_AFTER_S else f"{LEAD}{now:%H:%M}."
    return _whole(now)


def _scheduler(context: TurnContext, now: datetime) -> str:
    """Hermes reads "every day at 8" in its own zone. Two zones may agree for half the year."""
    if not (now.tzinfo and _WORDS.search("reminder", fold(context.words[:1_000]))):
        return ""  # the machine's own zone is the scheduler's too
    zone = zone_of(context.state.profile, "")
    seasons = (now, now + timedelta(182))
    if all(each.utcoffset() == each.astimezone(zone).utcoffset() for each in seasons):
        return ""
    line = (
        f"Hermes' scheduler runs in another zone ({_describe_zone(now.astimezone(zone))}): "
        "convert the user's times to it in a cronjob's schedule."
    )
    return "" if context.transcript.notes.have(line) else line


def _gap(context: TurnContext) -> float:
    if not context.transcript or context.speaker.automated:
        return 0.0
    turn = context.turn
    previous = journal.last_turn_at(context.store, turn.session_id, context.speaker.chat)
    # Hermes' own stamp covers a branch, and a conversation older than our journal.
    return turn.now - (max(previous or 0.0, context.transcript[-1].ended_at) or turn.now)


def _describe_zone(now: datetime) -> str:
    offset = f"UTC{(now if now.tzinfo else now.astimezone()).isoformat(timespec='minutes')[16:22]}"
    name = zone_name(now.tzinfo) if now.tzinfo else ""
    return f"{name}, {offset}" if name and not name.startswith("UTC") else offset
