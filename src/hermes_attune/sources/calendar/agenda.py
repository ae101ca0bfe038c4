"""Putting entries into words. Times are absolute, so that a cached answer stays true."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta

from ...text.keywords import keywords
from ...text.phrases import count, day, quoted, some
from .entries import DAYS_OVERDUE, Entry
from .question import Question, Span

MAX_MATCHES = 4
_MARKS = {"free": "not blocking time", "tentative": "tentative"}
_CUT_CHARS = len(" Not listed: 100 items from Wed 30 Sep 00:00 on.")

_Dated = tuple[date, Entry]
"""An entry, and the day that it is listed under."""


def agenda(entries: Sequence[Entry], now: datetime, days: int, room: int) -> str:
    """What is left of today and the days after it, as far as fits. It says where it stops."""
    last = now.date() + timedelta(days - 1)
    coming = _within([each for each in entries if not is_over(each, now)], Span(now.date(), last))
    until = "the end of " + day(last)
    late = _overdue(entries, now)
    if not coming:
        return f"Nothing more is in the calendar until {until}.{late}"
    return _listed(f"Calendar until {until}, {_zone(now)}.", coming, room - len(late)) + late


def asked_days(entries: Sequence[Entry], now: datetime, question: Question, room: int) -> str:
    """Only the days that the message names, so that earlier ones cannot crowd them out."""
    today, found = now.date(), list[_Dated]()
    for span in question.days:
        from_now = span.first == today and not question.past
        found += _within([e for e in entries if not (from_now and is_over(e, now))], span)
    names = " and ".join(_span_name(span, today, question.past) for span in question.days)
    late = _overdue(entries, now) if includes(question.days, today) else ""
    if not found:
        return f"Nothing is in the calendar for {names}.{late}"
    return _listed(f"Calendar for {names}, {_zone(now)}.", found, room - len(late)) + late


def matches(entries: Sequence[Entry], now: datetime, subject: Sequence[str], room: int) -> str:
    """The next entries whose titles have the most of these keywords, and at least half."""
    coming = [each for each in entries if subject and not is_over(each, now)]
    shared = {title: len({*keywords(title)} & {*subject}) for title in {e.title for e in coming}}
    best = max([len(subject) / 2, *shared.values()])
    found = [(max(e.start.date(), now.date()), e) for e in coming if shared[e.title] == best]
    heading = f"Next in the calendar under such a title, {_zone(now)}."
    return _listed(heading, found[:MAX_MATCHES], room) if found else ""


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


def includes(spans: Sequence[Span], when: date) -> bool:
    return any(span.first <= when <= span.last for span in spans)


def _within(entries: Sequence[Entry], span: Span) -> list[_Dated]:
    return [
        (max(each.start.date(), span.first), each)
        for each in entries
        if each.start.date() <= span.last
        and max(each.start, each.end - timedelta(seconds=1)).date() >= span.first
    ]


def _listed(text: str, entries: Sequence[_Dated], room: int) -> str:
    heading: date | None = None
    for shown, (under, entry) in enumerate(entries):
        lead = "; " if under == heading else f"{'.' if heading else ''} {day(under)}: "
        addition = lead + describe(entry, under)
        reserved = _CUT_CHARS if shown < len(entries) - 1 else 1
        if shown and len(text) + len(addition) + reserved > room:
            time = "" if entry.all_day else f" {entry.start:%H:%M}"
            rest = count(len(entries) - shown, "item")
            return f"{text}. Not listed: {rest} from {day(entry.start)}{time} on."
        text, heading = text + addition, under
    return f"{text}."


def _span_name(span: Span, today: date, past: bool) -> str:
    first, last = (
        day(each) + (f" {each.year}" if each.year != today.year else "") for each in span
    )
    if span.first == today and not past:
        first = f"the rest of {first}"
    return first if span.first == span.last else f"{first} to {last}"


def _zone(now: datetime) -> str:
    return f"times in {getattr(now.tzinfo, 'key', 'the local zone')}"


def _overdue(entries: Sequence[Entry], now: datetime) -> str:
    latest = {
        each.title: f"{quoted(each.title, 40)} ({day(each.start)})"
        for each in entries
        if each.kind == "deadline" and is_over(each, now) and (now - each.end).days < DAYS_OVERDUE
    }
    return f" Overdue: {some(list(latest.values())[::-1], 3)}." if latest else ""


def _clock(when: datetime, under: date) -> str:
    return f"{when:%H:%M}" if when.date() == under else f"{day(when)} {when:%H:%M}"
