"""What a message asks of the calendar: which days, or when something is."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import NamedTuple

from ...text.keywords import fold, keywords
from . import day_words as words

MAX_CHARS = 600
MAX_SPANS = 4
MAX_DAYS_AWAY = 400
BRIEF_CHARS = 80
_NIGHT_ENDS_AT = 4
_ANY_EVENT = frozenset(keywords(words.ANY_EVENT))


class Span(NamedTuple):
    first: date
    last: date


@dataclass(frozen=True)
class Question:
    days: tuple[Span, ...] = ()
    """In order. Both readings of "next Friday" or "3/4" are here, for the model to choose from."""
    only_those: bool = False
    """The message is about nothing else, so other days would be wasted."""
    past: bool = False
    """What is already over today is wanted too."""
    subject: tuple[str, ...] = ()
    """The keywords of "when is the dentist?"."""


def read(message: str, now: datetime) -> Question:
    text, today = fold(message[-MAX_CHARS:]), now.date()
    past = any(each.search(text) for each in (words.PAST_TENSE, words.LAST, words.EARLIER))
    spans = [*_dates(text, today)] or [*_weekdays(text, today), *_periods(text, today)]
    spans += _near_days(text, now)
    spans = [span for span in spans if abs((span.first - today).days) <= MAX_DAYS_AWAY]
    only_those = len(message) <= BRIEF_CHARS and not words.OTHER_DAYS.search(text)
    if not spans:
        subject = _subject(text)
        return Question(subject=subject, only_those=bool(subject) and only_those)
    if words.UP_TO.search(text):
        spans.append(Span(today, max(today, *(span.last for span in spans))))
    elif words.RANGE.search(text):
        spans.append(Span(min(spans).first, max(spans).last))
    if not past:  # "this week" starts today
        spans = [Span(max(first, today) if last >= today else first, last) for first, last in spans]
    return Question(_merged(spans)[:MAX_SPANS], only_those, past)


def _subject(text: str) -> tuple[str, ...]:
    when = words.WHEN_IS.search(text)
    named = keywords(when[1] or when[2]) if when else []
    return tuple(word for word in named if word not in _ANY_EVENT)[:4]


def _day(start: date, later: int = 0, length: int = 1) -> Span:
    return Span(start + timedelta(later), start + timedelta(later + length - 1))


def _near_days(text: str, now: datetime) -> Iterator[Span]:
    for found in words.NEAR_DAY.finditer(text):
        offset = words.NEAR_OFFSETS[words.index(found)]
        yield _day(now.date(), offset)
        if offset == 1 and now.hour < _NIGHT_ENDS_AT:  # said before going to bed
            yield _day(now.date())


def _weekdays(text: str, today: date) -> Iterator[Span]:
    following, previous = words.NEXT.search(text), words.LAST.search(text)
    for found in words.WEEKDAY.finditer(text):
        in_this_week = words.index(found) - today.weekday()
        coming = in_this_week % 7
        if previous and not following:
            offsets = {coming - 7, in_this_week - 7}
        elif words.AFTER_NEXT.search(text):
            offsets = {(coming or 7) + 7, in_this_week + 14}
        elif following:
            offsets = {coming or 7, in_this_week + 7}
        elif words.PAST_TENSE.search(text):
            offsets = {coming, coming - 7}
        else:
            offsets = {coming, coming or 7}
        yield from (_day(today, offset) for offset in offsets)


def _periods(text: str, today: date) -> Iterator[Span]:
    for found in words.COUNTED.finditer(text):
        length = words.count(found["count"]) * (7 if found["weeks"] else 1)
        if found["within"]:
            yield _day(today, 0, length + 1)
        elif found["weeks"]:
            yield _day(today, length - today.weekday(), 7)
        else:
            yield _day(today, length)
    if words.COUNTED.search(text) or words.WEEKDAY.search(text):
        return
    shift = 1 if words.NEXT.search(text) else -1 if words.LAST.search(text) else 0
    shift += words.AFTER_NEXT.search(text) is not None
    monday = today + timedelta(7 * shift - today.weekday())
    if words.WEEKEND.search(text):
        yield _day(monday, 5, 2)
    elif words.WEEK.search(text):
        # Late in a week, "my week" is the one to come.
        yield _day(monday, 0, 14 if not shift and today.weekday() >= 5 else 7)
    elif words.MONTH.search(text):
        yield _month(today.year, today.month + shift)


def _dates(text: str, today: date) -> Iterator[Span]:
    """Written dates. One without a year is the next such day, unless the message looks back."""
    looks_back = words.PAST_TENSE.search(text) is not None
    for year, month, number in _written_dates(text):
        options = []
        for each_year in [year] if year else range(today.year - 1, today.year + 2):
            for each_month in [month] if month else range(1, 13):
                with suppress(ValueError):
                    options.append(date(each_year, each_month, number or 1))
        since = today if number else today.replace(day=1)
        likely = [each for each in options if (each <= today if looks_back else each >= since)]
        for chosen in sorted(likely or options, key=lambda each: abs(each - today))[:1]:
            yield _day(chosen) if number else _month(chosen.year, chosen.month)


def _written_dates(text: str) -> Iterator[tuple[int, int, int]]:
    """Year, month and day, with 0 for what is not said."""
    for pattern in words.DATES:
        for found in pattern.finditer(text):
            parts = {name: value for name, value in found.groupdict().items() if value}
            year, number = int(parts.get("year", 0)), int(parts.get("day", 0))
            month = words.month(parts.get("month", "0"))
            yield year, month, number
            if "either" in parts:
                yield year, number, month
            if "more" in parts:
                yield from ((year, month, day) for day in range(number, int(parts["more"]) + 1))
        text = pattern.sub(" ", text)


def _month(year: int, month: int) -> Span:
    first, following = (date(year + each // 12, each % 12 + 1, 1) for each in (month - 1, month))
    return Span(first, following - timedelta(1))


def _merged(spans: list[Span]) -> tuple[Span, ...]:
    merged: list[Span] = []
    for span in sorted(spans):
        if merged and span.first <= merged[-1].last + timedelta(1):
            merged[-1] = Span(merged[-1].first, max(merged[-1].last, span.last))
        else:
            merged.append(span)
    return tuple(merged)
