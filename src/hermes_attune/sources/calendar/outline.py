"""Cutting iCalendar text into series before it is parsed.

One bad series then costs only itself, and the years of past events in a feed cost almost nothing.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...core.errors import SourceError

_FOLD = re.compile(r"\n[ \t]")
_CALENDAR_MARK = re.compile(r"^(BEGIN|END):VCALENDAR[ \t]*$", re.I | re.M)
_KINDS = "VEVENT|VTODO|VTIMEZONE"
# A component that lacks its END runs to the next, and is reported when it fails to parse.
_COMPONENT = re.compile(
    rf"^(BEGIN:({_KINDS})[ \t]*(?:\n(?!(?:BEGIN|END):(?:{_KINDS})).*)*(?:\nEND:\2)?)", re.I | re.M
)
PARAMETERS = r'(?:;(?:"[^"\n]*"|[^":\n])*)?'
_DAY = re.compile(rf"^(DTSTART|DTEND|DUE|RECURRENCE-ID){PARAMETERS}:(\d{{8}})", re.I | re.M)
_OPEN_ENDED = re.compile(r"^(?:RDATE[;:]|DURATION[;:][^\n]*(?:W|\d\dD|\d{3}H))", re.I | re.M)
_RULE = re.compile(r"^RRULE[;:].*", re.I | re.M)
_ALARM = re.compile(r"^BEGIN:VALARM.*?(?:^END:VALARM[^\n]*\n?|\Z)", re.I | re.M | re.S)
_IDENTIFYING = ("SEQUENCE", "LAST-MODIFIED", "DTSTART", "SUMMARY")
_UNTIL = re.compile(r"UNTIL=(\d{8})", re.I)


class Outline(NamedTuple):
    """One VCALENDAR."""

    header: str
    zones: list[str]
    series: dict[tuple[str, str], list[str]]
    """The components of each kind and UID."""


def outlines(text: str, name: str) -> Iterator[Outline]:
    """Raises SourceError for text that is no calendar, or only part of one."""
    text = _FOLD.sub("", text.replace("\r\n", "\n").replace("\r", "\n").strip("\ufeff\x1a \t\n"))
    _, *parts = _CALENDAR_MARK.split(text)
    marks = [mark.upper() for mark in parts[::2]]
    if "BEGIN" not in marks:
        what = "a web page, not a calendar" if text[:1] == "<" else "not an iCalendar (.ics) file"
        raise SourceError(f"{name} is {what}: it has no BEGIN:VCALENDAR line")
    if marks[-1] != "END":
        raise SourceError(f"{name} is cut short: it has no END:VCALENDAR line")
    for body in parts[1::2]:
        pieces = _COMPONENT.split(body)
        outline = Outline("".join(pieces[::3]), [], {})
        for component, kind in zip(pieces[1::3], pieces[2::3], strict=True):
            _file(outline, kind.upper(), component)
        yield outline


def value_of(name: str, text: str) -> str:
    """The first value of a property, unescaped."""
    found = re.search(rf"^{name}{PARAMETERS}:(.*)", text, re.I | re.M)
    return re.sub(r"\\([,;\\])", r"\1", found[1]).strip() if found else ""


def extent(components: list[str]) -> tuple[str, str]:
    """Days, as YYYYMMDD, outside which the series' written dates surely put nothing."""
    first, last = "0", "99999999"
    starts: list[str] = []
    ends: list[str] = []
    for component in components:
        days = {name.upper(): day for name, day in _DAY.findall(component)}
        if not days.keys() & {"DTSTART", "DUE"} or _OPEN_ENDED.search(component):
            return first, last
        starts += days.values()
        ends += days.values()
        for rule in _RULE.findall(component):
            until = _UNTIL.search(rule)
            # The last instance of a long event ends well after the rule does.
            short = len({day[:6] for day in days.values()}) == 1
            ends.append(f"{int(until[1][:6]) + 100}00" if until and short else last)
    return min(starts), max(ends)


def _file(outline: Outline, kind: str, component: str) -> None:
    if kind == "VTIMEZONE":
        outline.zones.append("\n".join(map(str.rstrip, component.split("\n"))))
    else:
        own = _ALARM.sub(_as_line, component)
        uid = value_of("UID", own) or f"\n{len(outline.series)}"
        series = outline.series.get((kind, uid), ())
        if any(_are_unrelated(own, each) for each in series[:1]):
            uid = f"\n{len(outline.series)}"
        outline.series.setdefault((kind, uid), []).append(own)


def _as_line(alarm: re.Match[str]) -> str:
    """Only its trigger, since an alarm has a UID, SUMMARY and DURATION of its own."""
    if value_of("ACTION", alarm[0]).upper() == "NONE":  # Apple's mark for "no reminder"
        return ""
    anchor = "END" if re.search(r'(?i)RELATED="?END', alarm[0]) else "START"
    return f"X-ALARM:{anchor} {value_of('TRIGGER', alarm[0]).upper()}\n"


def _are_unrelated(one: str, other: str) -> bool:
    """Generated feeds give every event one UID. Neither is then an instance or a newer version."""
    if any(value_of("RECURRENCE-ID", each) for each in (one, other)):
        return False
    same = {name: value_of(name, one) == value_of(name, other) for name in _IDENTIFYING}
    return same["SEQUENCE"] and same["LAST-MODIFIED"] and not (same["DTSTART"] and same["SUMMARY"])
