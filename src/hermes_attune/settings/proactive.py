"""The `proactive` section."""

import re
from dataclasses import dataclass
from datetime import time
from typing import Literal

from .fields import Invalid, KeyPath, boolean, choice, integer, list_of, setting

KINDS = ("stuck", "meeting", "ci", "review", "disk", "battery", "drowsiness", "load")
_CLOCK = r"([01]?\d|2[0-4])(?:[:.]([0-5]\d))?"
_TIME = re.compile(rf"{_CLOCK} ?(?:([ap])\.?m\.?|h|uhr)?")
_OFF = ("", "false", "off", "none")
_SPAN = re.compile(rf"{_CLOCK}\s*(?:-|–|—|to)\s*{_CLOCK}")


@dataclass(frozen=True)
class QuietHours:
    """Equal ends mean that there are none."""

    start: time = time(0)
    end: time = time(0)

    def __contains__(self, clock: time) -> bool:
        if self.start <= self.end:
            return self.start <= clock < self.end
        return clock >= self.start or clock < self.end


def _quiet_hours(value: object, place: KeyPath) -> QuietHours:
    written = str(value).strip().lower()
    if written in _OFF:
        return QuietHours()
    span = _SPAN.fullmatch(written)
    if not span:
        raise Invalid('use 24-hour times such as "22:00-08:00", or off')
    start_hour, start_minute, end_hour, end_minute = (int(part or 0) for part in span.groups())
    return QuietHours(time(start_hour % 24, start_minute), time(end_hour % 24, end_minute))


def _time_of_day(value: object, place: KeyPath) -> time | Literal[False]:
    if isinstance(value, int) and 60 <= value < 24 * 60:
        return time(*divmod(value, 60))  # as YAML 1.1 reads 7:30
    written = str(value).strip().lower()
    if written in _OFF:
        return False
    clock = _TIME.fullmatch(written)
    if not clock or int(clock[1]) > (12 if clock[3] else 23):
        raise Invalid('use a time such as "07:30", or off')
    hour = int(clock[1]) % 12 + 12 * (clock[3] == "p") if clock[3] else int(clock[1])
    return time(hour, int(clock[2] or 0))


@dataclass(frozen=True)
class ProactiveSettings:
    enabled: bool = setting(False, boolean)
    quiet_hours: QuietHours = setting(QuietHours(time(22), time(8)), _quiet_hours)
    daily_cap: int = setting(3, integer(0, 100))
    disabled: tuple[str, ...] = setting((), list_of(choice(*KINDS)))
    desktop: bool = setting(False, boolean)
    lead_minutes: int = setting(10, integer(1, 1_440))
    """How long before an event its alert comes, unless the event has a reminder of its own."""
    brief: time | Literal[False] = setting(False, _time_of_day)
    """When the morning brief is sent. It does not need `enabled`."""
