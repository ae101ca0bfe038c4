"""The local date and time: once a conversation, and again when what was said has gone stale."""

import re
from collections.abc import Mapping
from datetime import datetime

from ..services.profile import Profile
from ..services.zones import zone_name
from ..settings.sources import TimeOptions
from ..store import journal
from ..text.phrases import span
from .protocol import BuiltInSource, SourceTurn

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


class Source(BuiltInSource):
    name = "time"
    private = False
    per_turn = True
    inline = True
    labelled = False

    def __init__(self, options: TimeOptions, profile: Profile) -> None:
        self._gap_s = options.gap_minutes * 60
        self._store = profile.store

    async def fetch(self, turn: SourceTurn, topics: Mapping[str, float]) -> str | None:
        now = datetime.fromtimestamp(turn.now, turn.zone)
        minute, zone = now.isoformat(" ", "minutes")[:16], _describe_zone(now)
        line = f"{LEAD}{_WEEKDAYS[now.weekday()]} {minute} ({zone})."
        gap = self._gap(turn)
        if gap >= self._gap_s:
            return (
                f"{line} The previous message was {span(gap)} ago; "
                "re-check facts that may have changed since."
            )
        sent = next(filter(None, map(_SENT.search, reversed(turn.notes))), None)
        if sent is None or sent[1][:10] != minute[:10] or sent[2] != zone:
            return line
        if sent[1] != minute and ("schedule" in topics or _NEEDS_CLOCK.search(turn.words.lower())):
            return line
        return None

    def _gap(self, turn: SourceTurn) -> float:
        if not turn.history:
            return 0.0
        previous = journal.last_turn_at(self._store, turn.session_id, turn.speaker.chat)
        # Hermes' own stamp covers a branch, and a conversation older than our journal.
        stamps = (previous, turn.history[-1].get("timestamp"))
        known = [stamp for stamp in stamps if isinstance(stamp, int | float)]
        return turn.now - max(known, default=turn.now)


def _describe_zone(now: datetime) -> str:
    offset = f"UTC{now.isoformat(timespec='minutes')[16:22]}"
    name = zone_name(now.tzinfo) if now.tzinfo else ""
    return f"{name}, {offset}" if name and not name.startswith("UTC") else offset
