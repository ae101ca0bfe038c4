"""Mending what calendar programs write against RFC 5545, where their meaning is plain."""

import re
from datetime import date, timedelta

from .outline import PARAMETERS, value_of

TIMES = ("DTSTART", "DTEND", "DUE", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID")
_OTHERS = "EXRULE|UID|SEQUENCE|SUMMARY|LOCATION|STATUS|TRANSP|COMPLETED|PERCENT-COMPLETE"
_USED = re.compile(
    rf"^(?:{'|'.join(TIMES)}|{_OTHERS}|X-ALARM|X-MICROSOFT-CDO-(?:ALLDAYEVENT|BUSYSTATUS)"
    r"|(?:BEGIN|END):V(?:EVENT|TODO)|ATTENDEE(?=.*DECLINED))\b.*",
    re.I | re.M,
)
_DATED = re.compile(rf"((?:DTSTART|DTEND|DUE|RDATE|EXDATE|RECURRENCE-ID){PARAMETERS}:)(.*)", re.I)
# In `TZID=UTC+8:20261228T090000` the colon starts the value, and is no part of an offset.
_UNQUOTED_ZONE = re.compile(r";TZID=(\(?(?:UTC|GMT) ?[+-]\d\d?:\d\d(?!\d)[^:;\n]*)", re.I)
_LOOSE_TIME = re.compile(
    r"\b(\d{4})-?(\d\d)-?(\d\d)(?:(T\d\d):?(\d\d):?(\d\d)?(?:\.\d+)?)?(?=Z|,|$)"
)
_IGNORED_PART = re.compile(r"X-|COUNT=(?:-1|0)$|RSCALE=GREGORIAN|SKIP=|\w+=$|$")
_MIDNIGHT_TO_THE_EAST = re.compile(r"\d{8}T(?:1[1-9]|2\d)(?:00|15|30)00Z")


def mended(component: str) -> str:
    """Only the lines that are used, so that a fault in any other costs nothing."""
    lines = [_mended_line(line.rstrip()) for line in _USED.findall(component)]
    text = "\n".join(line for line in lines if line)
    start, due = value_of("DTSTART", text), value_of("DUE", text)
    if start and due and (start[:15] > due[:15] or ("T" in start) != ("T" in due)):
        # Such a start would take the place of the due date, or give it a time.
        text, start = re.sub(r"(?im)^DTSTART\b.*\n", "", text), ""
    elif not start and not due:
        # A cancelled instance may name only the time that it replaces.
        text = re.sub(r"(?im)^RECURRENCE-ID(\b.*)", r"\g<0>\nDTSTART\1", text)
    all_day = "T" not in (start or due).upper()
    return re.sub(r"(?im)^RRULE:(.*)", lambda rule: _mended_rule(rule[1], all_day), text)


def _mended_line(line: str) -> str:
    line = _UNQUOTED_ZONE.sub(r';TZID="\1"', line)
    if not (dated := _DATED.fullmatch(line)):
        return "" if line.upper() in ("RRULE:", "EXRULE:", "DURATION:") else line
    values = ",".join(filter(None, map(str.strip, dated[2].upper().split(","))))
    return dated[1] + _LOOSE_TIME.sub(_compact, values) if values else ""


def _compact(time: re.Match[str]) -> str:
    return "".join(time.groups("")) + ("00" if time[4] and not time[6] else "")


def _mended_rule(rule: str, all_day: bool) -> str:
    """Exchange writes `BYDAY=MO, TU`, and others add parts of their own or a last semicolon."""
    parts = "".join(rule.upper().split()).split(";")
    return "RRULE:" + ";".join(
        f"UNTIL={_inclusive(part[6:], all_day)}" if part.startswith("UNTIL=") else part
        for part in parts
        if not _IGNORED_PART.match(part)
    )


def _inclusive(until: str, all_day: bool) -> str:
    """An end of another type than the start must not cost the series its last day."""
    if not all_day:
        return f"{until}T235959" if len(until) == 8 else until
    if _MIDNIGHT_TO_THE_EAST.fullmatch(until):  # how Exchange ends an all-day series
        return f"{date.fromisoformat(until[:8]) + timedelta(1):%Y%m%d}"
    return until
