"""Putting entries into words. Times are absolute, so that a cached answer stays true."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta

from ..toolkit.phrases import count, day, quoted, some
from .entries import DAYS_OVERDUE, Entry

_MARKS = {"free": "not blocking time", "tentative": "tentative"}


def agenda(entries: Sequence[Entry], now: datetime, days: int, room: int) -> str:
    """What is left of today and the days after it, as far as fits. It says where it stops."""
    last = now.date() + timedelta(days - 1)
    coming = [each for each in entries if not is_over(each, now) and each.start.date() <= last]
    until = "the end of " + day(last)
    late = _overdue(entries, now)
    if not coming:
        return f"Nothing more is in the calendar until {until}.{late}"
    text = f"Calendar until {until}, times in {getattr(now.tzinfo, 'key', 'the local zone')}."
    room -= len(late) + len(" Not listed: 100 items from Wed 30 Sep 00:00 on.")
    heading: date | None = None
    for shown, entry in enumerate(coming):
        date_shown = max(entry.start.date(), now.date())
        lead = "; " if date_shown == heading else f"{'.' if heading else ''} {day(date_shown)}: "
        addition = lead + describe(entry, date_shown)
        if shown and len(text) + len(addition) > room:
            rest = count(len(coming) - shown, "item")
            time = "" if entry.all_day else f" {entry.start:%H:%M}"
            return f"{text}. Not listed: {rest} from {day(entry.start)}{time} on.{late}"
        text, heading = text + addition, date_shown
    return f"{text}.{late}"


def describe(entry: Entry, under: date) -> str:
    """One entry, as it reads under the heading of a day."""
    title = quoted(entry.title)
    if entry.kind == "deadline":
        return f"{title} is due" + ("" if entry.all_day else f" at {entry.start:%H:%M}")
    if entry.all_day:
        final = entry.end.date() - timedelta(1)
        when = "all day" + (f" through {day(final)}" if final > under else "")
    elif entry.start.timestamp() == entry.end.timestamp():
        when = _clock(entry.start, under)
    else:
        when = f"{_clock(entry.start, under)}-{_clock(entry.end, under)}"
    notes = ", ".join(note for note in (entry.place, _MARKS.get(entry.kind)) if note)
    return f"{when} {title}" + (f" ({notes})" if notes else "")


def is_over(entry: Entry, now: datetime) -> bool:
    # Timestamps, since times in one zone compare by the wall clock, which repeats in autumn.
    return entry.end.timestamp() <= now.timestamp() and entry.start.timestamp() < now.timestamp()


def _overdue(entries: Sequence[Entry], now: datetime) -> str:
    latest = {
        each.title: f"{quoted(each.title, 40)} ({day(each.start)})"
        for each in entries
        if each.kind == "deadline" and is_over(each, now) and (now - each.end).days < DAYS_OVERDUE
    }
    return f" Overdue: {some(list(latest.values())[::-1], 3)}." if latest else ""


def _clock(when: datetime, under: date) -> str:
    return f"{when:%H:%M}" if when.date() == under else f"{day(when)} {when:%H:%M}"
