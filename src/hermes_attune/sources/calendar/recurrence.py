"""Recurrence rules that dateutil would take seconds or hours to step through."""

from calendar import isleap
from datetime import date, datetime
from typing import Any

from dateutil.rrule import rrulestr  # type: ignore[import-untyped, unused-ignore]

MAX_REPEATS = 200_000
"""A rule is stepped through from its first instance, so this bounds the time for one series."""
_DAYS_ASKED = 400
_PER_DAY = {"SECONDLY": 86_400, "MINUTELY": 1_440, "HOURLY": 24}
_LAST_CYCLES = range(9944, 9972)


def check(rule: Any, start: date) -> None:
    """Raises ValueError."""
    interval, frequency = int(rule.get("INTERVAL", [1])[0]), rule.get("FREQ", [""])[0]
    if interval < 1:
        raise ValueError("its RRULE has an INTERVAL under 1")
    if "RSCALE" in rule:
        raise ValueError("it repeats by a calendar other than the Gregorian")
    if frequency in _PER_DAY and "BYSETPOS" in rule:
        raise ValueError("its RRULE has BYSETPOS and repeats more than daily")
    per_day = _PER_DAY.get(frequency, 1) / interval
    for part in ("BYHOUR", "BYMINUTE", "BYSECOND"):
        per_day *= len(rule.get(part, [0]))
    repeats = per_day * (date.today().toordinal() + _DAYS_ASKED - start.toordinal())
    if min(repeats, rule.get("COUNT", [repeats])[0]) > MAX_REPEATS:
        raise ValueError(f"it repeats more than the limit of {MAX_REPEATS:,} times")


def never_matches(rule: Any, start: date) -> bool:
    """Such as every 30 February, which dateutil looks for up to the year 9999, whatever UNTIL says.

    Weekdays and leap years repeat every 28 years, so the rule is tried from the matching year
    just before that limit.
    """
    if not any(part.startswith("BY") for part in rule):
        return False
    year = next(year for year in _LAST_CYCLES if _shape(year) == _shape(start.year))
    first = start if isinstance(start, datetime) else datetime(start.year, start.month, start.day)
    parts = rule.to_ical().decode().split(";")
    endless = ";".join(part for part in parts if not part.startswith(("UNTIL", "COUNT")))
    try:
        return not any(rrulestr(endless, dtstart=first.replace(year=year, tzinfo=None)))
    except ValueError as error:
        if "out of range" in str(error):  # a last week that runs into the year 10000
            return True
        raise ValueError("its RRULE is not valid") from None


def _shape(year: int) -> tuple[int, bool]:
    return date(year, 1, 1).weekday(), isleap(year)
