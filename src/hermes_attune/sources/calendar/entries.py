"""Events and deadlines, in one form whatever calendar they came from."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import NotRequired, TypedDict

DAYS_AHEAD = 14
DAYS_OVERDUE = 14


class Row(TypedDict):
    """An entry as it is stored. Times are ISO 8601: a date, a floating time or an exact one."""

    title: str
    start: str
    end: str
    place: str
    kind: str
    """`event`, `free` (an event that does not block time), `tentative` or `deadline`."""
    reminders: NotRequired[list[int]]


class Listing(TypedDict):
    rows: list[Row]
    problems: list[str]


def joined(listings: Iterable[Listing]) -> Listing:
    whole = Listing(rows=[], problems=[])
    for listing in listings:
        whole["rows"] += listing["rows"]
        whole["problems"] += listing["problems"]
    return whole


@dataclass(frozen=True)
class Window:
    first: date
    last: date
    subject: tuple[str, ...] = ()
    """Keywords. If there are any, a series whose titles have none of them may be left out."""

    @classmethod
    def around(cls, now: float) -> "Window":
        """Two days wider than is shown, so that it serves every zone for a whole UTC day."""
        today = datetime.fromtimestamp(now, UTC).date()
        return cls(today - timedelta(2), today + timedelta(DAYS_AHEAD + 2))

    def reaching(self, first: date, last: date) -> "Window":
        """This one if it holds those days in every zone, else one that does."""
        if self.first < first and last < self.last - timedelta(1):
            return self
        return Window(first - timedelta(2), last + timedelta(3))

    @property
    def with_overdue(self) -> "Window":
        return Window(self.first - timedelta(DAYS_OVERDUE), self.last)


@dataclass(frozen=True)
class Entry:
    """A row in one person's zone. The end is exclusive; a deadline's is when it is missed."""

    title: str
    start: datetime
    end: datetime
    all_day: bool
    place: str
    kind: str
    reminders: tuple[int, ...] = ()
    """Seconds before the start at which the event's own alarms ring, shortest first."""

    @property
    def is_meeting(self) -> bool:
        return not self.all_day and self.kind != "deadline"


def in_zone(rows: Iterable[Row], zone: tzinfo) -> list[Entry]:
    """In order of time. An event that is in several calendars comes once."""
    entries: dict[tuple[float, float, str], Entry] = {}
    for row in rows:
        start, end = (_moment(written, zone) for written in (row["start"], row["end"]))
        all_day = "T" not in row["start"]
        if all_day and end <= start:
            end = start + timedelta(1)
        key = (start.timestamp(), end.timestamp(), row["title"].casefold())
        reminders = tuple(row.get("reminders", ()))
        if key not in entries or (reminders and not entries[key].reminders):
            entries[key] = Entry(
                row["title"], start, end, all_day, row["place"], row["kind"], reminders
            )
    return [entries[key] for key in sorted(entries)]


def _moment(written: str, zone: tzinfo) -> datetime:
    parsed = datetime.fromisoformat(written)
    try:
        return parsed.astimezone(zone) if parsed.tzinfo else parsed.replace(tzinfo=zone)
    except OverflowError:  # an end of 9999-12-31, written for "never"
        return parsed.replace(tzinfo=zone)
