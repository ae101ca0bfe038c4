"""The local date and time: once a conversation, and again when what was said has gone stale."""

import re
from datetime import datetime

from ..core.briefing import Contribution, Item, Priority
from ..services.context import TurnContext
from ..services.profile import Profile
from ..services.zones import zone_for, zone_name, zone_of
from ..store import journal
from ..text.phrases import span

LEAD = "Local time: "
_SENT = re.compile(rf"\n{LEAD}\w+ (\d{{4}}-\d\d-\d\d \d\d:\d\d) \(([^)]*)\)")
# strftime would follow the process's locale.
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
# Messages whose answer depends on the minute.
_NEEDS_CLOCK = re.compile(
    r"\b(?:what(?:'s|’s|s| is)? (?:the )?time\b|time is it|(?:current|local) time"
    r"|how (?:long|much time) (?:until|till|left|do i have)|remind me|from now"
    r"|(?:in|en|em|daqui a|через) (?:\d+|an?|half an) ?(?:min|h(?:ou|o)?r|stunde|мин|час)"
    r"|wie spät|wie ?viel uhr|erinnere mich|qu[eé] horas?|recu[eé]rdame|me lembr|lembr[ae]-me"
    r"|который час|сколько (?:сейчас )?времени|напомни)"
    r"|几点|幾點|提醒我|分钟后|小时后|何時|分後|時間後|リマインド"
)


def contribute(context: TurnContext) -> Contribution | None:
    zone = zone_for(context.state.profile, context.speaker)
    now = datetime.fromtimestamp(context.turn.now, zone)
    line, gap = _clock(now), _gap(context)
    sent = next(filter(None, map(_SENT.search, reversed(context.transcript.notes))), None)
    asked = "schedule" in context.signals.topics or _NEEDS_CLOCK.search(context.words.lower())
    if gap >= context.settings.context_sources.time.gap_minutes * 60:
        line += (
            f" The previous message was {span(gap)} ago; "
            "re-check facts that may have changed since."
        )
    elif sent and sent[1][:10] in line and sent[2] in line and (sent[1] in line or not asked):
        return None
    return Contribution([Item("source time", line, Priority.TIME)])


def trial(profile: Profile) -> str:
    return _clock(datetime.fromtimestamp(profile.store.clock(), zone_of(profile)))


def _clock(now: datetime) -> str:
    return f"{LEAD}{_WEEKDAYS[now.weekday()]} {now:%Y-%m-%d %H:%M} ({_describe_zone(now)})."


def _gap(context: TurnContext) -> float:
    if not context.transcript:
        return 0.0
    turn = context.turn
    previous = journal.last_turn_at(context.store, turn.session_id, context.speaker.chat)
    # Hermes' own stamp covers a branch, and a conversation older than our journal.
    return turn.now - (max(previous or 0.0, context.transcript[-1].ended_at) or turn.now)


def _describe_zone(now: datetime) -> str:
    offset = f"UTC{now.isoformat(timespec='minutes')[16:22]}"
    name = zone_name(now.tzinfo) if now.tzinfo else ""
    return f"{name}, {offset}" if name and not name.startswith("UTC") else offset
