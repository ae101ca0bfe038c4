"""Which days a message names."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta, tzinfo
from typing import NamedTuple

from ..text.word_lists import WordLists

DAYS = WordLists(__file__, "days.txt")
MAX_SPANS = 4
MAX_DAYS_AWAY = 400
_NIGHT_ENDS_AT = 4
_NUMBERS = ("a", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


class Span(NamedTuple):
    first: date
    last: date


def named_days(text: str, now: datetime, before: Sequence[Span] = ()) -> tuple[Span, ...]:
    """In order, from folded text. "The day after" counts from the days asked about `before`.

    Both readings of "next Friday" or "3/4" are here, for the model to choose from.
    """
    today = now.date()
    for shift, _ in DAYS.kinds("shift", text) if before else ():
        step = timedelta(int(shift))
        return tuple(Span(first + step, last + step) for first, last in before)
    spans = [*_dates(text, today)] or [*_weekdays(text, today), *_periods(text, today)]
    spans += _near_days(text, now)
    spans = [span for span in spans if abs((span.first - today).days) <= MAX_DAYS_AWAY]
    if spans and DAYS.search("up to", text):
        spans.append(Span(today, max(today, *(span.last for span in spans))))
    elif spans and DAYS.search("range", text):
        spans.append(Span(min(spans).first, max(spans).last))
    if not looks_back(text):  # "this week" starts today
        spans = [Span(max(first, today) if last >= today else first, last) for first, last in spans]
    return _merged(spans)[:MAX_SPANS]


def looks_back(text: str) -> bool:
    return any(DAYS.search(name, text) for name in ("past tense", "last", "earlier"))


def to_the_hour(at: float, zone: tzinfo) -> datetime:
    """Without its zone, so that one cached reading of a question serves all of a turn's uses."""
    return datetime(*datetime.fromtimestamp(at, zone).timetuple()[:4])


def includes(spans: Sequence[Span], when: date) -> bool:
    return any(span.first <= when <= span.last for span in spans)


def _count(written: str) -> int:
    """A few days are taken as four."""
    named = _NUMBERS.index(written) + 1 if written in _NUMBERS else 4
    return int(written) if written.isdigit() else named


def _day(start: date, later: int = 0, length: int = 1) -> Span:
    return Span(start + timedelta(later), start + timedelta(later + length - 1))


def _near_days(text: str, now: datetime) -> Iterator[Span]:
    for offset, _ in DAYS.kinds("near", text):
        yield _day(now.date(), int(offset))
        if offset == "1" and now.hour < _NIGHT_ENDS_AT:  # said before going to bed
            yield _day(now.date())


def _weekdays(text: str, today: date) -> Iterator[Span]:
    following, previous = DAYS.search("next", text), DAYS.search("last", text)
    for weekday, _ in DAYS.kinds("weekday", text):
        in_this_week = int(weekday) - today.weekday()
        coming = in_this_week % 7
        if previous and not following:
            offsets = {coming - 7, in_this_week - 7}
        elif DAYS.search("after next", text):
            offsets = {(coming or 7) + 7, in_this_week + 14}
        elif following:
            offsets = {coming or 7, in_this_week + 7}
        elif DAYS.search("past tense", text):
            offsets = {coming, coming - 7}
        else:
            offsets = {coming, coming or 7}
        yield from (_day(today, offset) for offset in offsets)


def _periods(text: str, today: date) -> Iterator[Span]:
    for found in DAYS.pattern("counted", text).finditer(text):
        length = _count(found["count"]) * (7 if found["weeks"] else 1)
        if found["within"]:
            yield _day(today, 0, length + 1)
        elif found["weeks"]:
            yield _day(today, length - today.weekday(), 7)
        else:
            yield _day(today, length)
    if DAYS.search("counted", text) or DAYS.search("weekday", text):
        return
    shift = 1 if DAYS.search("next", text) else -1 if DAYS.search("last", text) else 0
    shift += DAYS.search("after next", text) is not None
    monday = today + timedelta(7 * shift - today.weekday())
    if DAYS.search("weekend", text):
        yield _day(monday, 5, 2)
    elif DAYS.search("week", text):
        # Late in a week, "my week" is the one to come.
        yield _day(monday, 0, 14 if not shift and today.weekday() >= 5 else 7)
    elif DAYS.search("month", text):
        yield _month(today.year, today.month + shift)


def _dates(text: str, today: date) -> Iterator[Span]:
    """Written dates. One without a year is the next such day, unless the message looks back."""
    past = DAYS.search("past tense", text) is not None
    for year, month, number in _written_dates(text):
        options = []
        for each_year in [year] if year else range(today.year - 1, today.year + 2):
            for each_month in [month] if month else range(1, 13):
                with suppress(ValueError):
                    options.append(date(each_year, each_month, number or 1))
        since = today if number else today.replace(day=1)
        likely = [each for each in options if (each <= today if past else each >= since)]
        for chosen in sorted(likely or options, key=lambda each: abs(each - today))[:1]:
            yield _day(chosen) if number else _month(chosen.year, chosen.month)


def _written_dates(text: str) -> Iterator[tuple[int, int, int]]:
    """Year, month and day, with 0 for what is not said."""
    for form in range(1, 9):
        pattern = DAYS.pattern(f"date {form}", text)
        for found in pattern.finditer(text):
            parts = {name: value for name, value in found.groupdict().items() if value}
            year, number = int(parts.get("year", 0)), int(parts.get("day", 0))
            written = parts.get("month", "0")
            month = int(next(DAYS.kinds("month name", written), [written])[0])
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
