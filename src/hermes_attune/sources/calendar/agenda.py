"""Putting entries into words. Times are absolute, so that a cached answer stays true."""

import re
from collections.abc import Sequence
from datetime import date, datetime, timedelta

from ...services.zones import zone_name
from ...text.phrases import count, day, quoted, sentences, some
from ..days import Span, includes
from .entries import DAYS_OVERDUE, Entry
from .question import Question, terms

MENTION_WITHIN_S = 3_600
DEADLINE_WITHIN_S = 86_400
MAX_MATCHES = 4
MAX_NEXT = 3
_MARKS = {"free": "not blocking time", "tentative": "tentative"}
_CUT_CHARS = len(" Not listed: 100 items from Wed 30 Sep 00:00 on.")

_DAY = r"[A-Z]\w\w \d\d? [A-Z]\w\w"
_COMING_UP = re.compile(rf'({_DAY}) ([^"]*"[^"]*")')
_UNDER_A_DAY = re.compile(rf"({_DAY}): (.*?)(?={_DAY}: |$)")

_Dated = tuple[date, Entry]
"""An entry, and the day that it is listed under."""


def coming_up(entries: Sequence[Entry], now: datetime) -> str | None:
    """What is worth saying unasked."""
    due = [
        each
        for each in entries
        if each.kind == "deadline"
        and not is_over(each, now)
        and each.start.timestamp() - now.timestamp() <= DEADLINE_WITHIN_S
    ]
    meetings, deadlines = (
        some([f"{day(each.start)} {describe(each, each.start.date())}" for each in group], 3)
        for group in (starting(entries, now, MENTION_WITHIN_S), due)
    )
    return sentences(
        meetings and f"coming up ({now.tzname()}): {meetings}",
        deadlines and f"deadlines: {deadlines}",
    )


def share_listed(soon: str, answer: str) -> float:
    """Of the entries that `coming_up` words, those that an answer has under the same day."""
    listed_on = dict(_UNDER_A_DAY.findall(answer))
    entries = _COMING_UP.findall(soon)
    return sum(entry in listed_on.get(when, "") for when, entry in entries) / max(1, len(entries))


def coming(entries: Sequence[Entry], now: datetime, days: int, room: int, only: str = "") -> str:
    """What is left of today and the days after it, as far as fits. It says where it stops."""
    last = now.date() + timedelta(days - 1)
    left = [e for e in entries if not is_over(e, now) and only in ("", "next", e.kind)]
    found, late = within(left, Span(now.date(), last)), _overdue(entries, now)
    until = "the end of " + day(last)
    if not found:
        what = "No deadline" if only == "deadline" else "Nothing more"
        return f"{what} is in the calendar until {until}.{late}"
    if only == "next":
        return listed(f"Next in the calendar, {zone(now)}.", found[:MAX_NEXT], room)
    what = "Deadlines" if only else "Calendar"
    return listed(f"{what} until {until}, {zone(now)}.", found, room - len(late)) + late


def rest_of_today(entries: Sequence[Entry], now: datetime) -> str | None:
    busy = any(not is_over(each, now) and each.start.date() <= now.date() for each in entries)
    return coming(entries, now, days=1, room=400) if busy else None


def asked_days(entries: Sequence[Entry], now: datetime, question: Question, room: int) -> str:
    """Only the days that the message names, so that earlier ones cannot crowd them out."""
    today, found = now.date(), list[_Dated]()
    for span in question.days:
        from_now = span.first == today and not question.past
        found += within([e for e in entries if not (from_now and is_over(e, now))], span)
    names = " and ".join(_span_name(span, today, question.past) for span in question.days)
    late = _overdue(entries, now) if includes(question.days, today) else ""
    if not found:
        return f"Nothing is in the calendar for {names}.{late}"
    return listed(f"Calendar for {names}, {zone(now)}.", found, room - len(late)) + late


def matches(entries: Sequence[Entry], now: datetime, question: Question) -> list[_Dated]:
    """The entries from today on whose titles share the most terms with the question.

    Those on a day that it names come alone. A question that may be about anything needs most of
    its terms in the title, and the kind of event among them: "where is Rome?" is no flight.
    """
    subject = {*question.subject}

    def score(title: str) -> int:
        shared, kinds = subject.intersection(terms(title)), {t for t in terms(title) if t[0] == "#"}
        # "When is Mozart's birthday?" has one word to spare too.
        spare = bool(shared & kinds - {"#birthday"})
        sure = (shared & kinds or not kinds) and len(subject - shared) < len(shared) + spare
        return len(shared) if question.personal or sure else 0

    found = within(entries, Span(now.date(), date.max))
    best = max((score(entry.title) for _, entry in found), default=0)
    found = [each for each in found if best and score(each[1].title) == best]
    return ([each for each in found if includes(question.days, each[0])] or found)[:MAX_MATCHES]


def starting(entries: Sequence[Entry], now: datetime, within_s: float) -> list[Entry]:
    return [
        each
        for each in entries
        if each.is_meeting and 0 <= each.start.timestamp() - now.timestamp() <= within_s
    ]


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


def within(entries: Sequence[Entry], span: Span) -> list[_Dated]:
    return [
        (max(each.start.date(), span.first), each)
        for each in entries
        if each.start.date() <= span.last
        and max(each.start, each.end - timedelta(seconds=1)).date() >= span.first
    ]


def listed(text: str, entries: Sequence[_Dated], room: int) -> str:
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


def zone(now: datetime) -> str:
    return f"times in {(now.tzinfo and zone_name(now.tzinfo)) or 'the local zone'}"


def _overdue(entries: Sequence[Entry], now: datetime) -> str:
    latest = {
        each.title: f"{quoted(each.title, 40)} ({day(each.start)})"
        for each in entries
        if each.kind == "deadline" and is_over(each, now) and (now - each.end).days < DAYS_OVERDUE
    }
    return f" Overdue: {some(list(latest.values())[::-1], 3)}." if latest else ""


def _clock(when: datetime, under: date) -> str:
    return f"{when:%H:%M}" if when.date() == under else f"{day(when)} {when:%H:%M}"
