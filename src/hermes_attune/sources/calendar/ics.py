"""Expanding iCalendar text into the events and deadlines of a window. Needs the calendar extra."""

import contextlib
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property, lru_cache
from typing import Any

import icalendar
import recurring_ical_events

from ...text.phrases import plain, quoted
from . import recurrence
from .entries import Listing, Row, Window
from .outline import extent, outlines, value_of
from .question import terms
from .repairs import TIMES, mended
from .zone_names import ZoneNames, standard_name

# Outlook keeps a cancelled or declined meeting in a published feed, and changes only its title.
_CANCELLED_TITLE = re.compile(
    r"(?:cancell?ed(?: event)?|declined|abgesagt|abgelehnt|cancelad[oa]|annulé|annullat[oa]"
    r"|geannuleerd|отменено|已取消|キャンセル済み) ?[:：]",
    re.I,
)
_TIME: Any = icalendar.vDDDTypes
_plain = lru_cache(maxsize=8_192)(plain)


@dataclass
class _Series:
    kind: str
    components: list[str]
    days: tuple[str, str]
    zones: ZoneNames
    header: str
    own: Collection[str]

    @cached_property
    def words(self) -> set[str]:
        titles = " ".join(value_of("SUMMARY", each) for each in self.components)
        return set(terms(titles.replace("\\n", " ")))

    @cached_property
    def parsed(self) -> tuple[Any, list[str]]:
        """What gives its instances, or None if it has none, and the zones that are unknown."""
        text, unknown = self.zones.resolve("\n".join(map(mended, self.components)))
        return _query(self.header + text, self.kind), unknown

    def rows(self, window: Window) -> Iterator[Row]:
        window = window.with_overdue if self.kind == "VTODO" else window
        if query := self.parsed[0]:
            instances = query.between(window.first, window.last)
            yield from (_row(each) for each in instances if not _is_off(each, self.own))


class Calendar:
    """A series is parsed when a window first touches it."""

    def __init__(self, text: str, name: str, emails: Collection[str]) -> None:
        self._name, self._series = name, list[_Series]()
        for outline in outlines(text, name):
            if value_of("METHOD", outline.header).upper() == "CANCEL":
                continue
            zones = ZoneNames(outline.zones)
            default_zone = standard_name(value_of("X-WR-TIMEZONE", outline.header))
            header = f"X-WR-TIMEZONE:{default_zone}\n" if default_zone else ""
            # Google names a person's main calendar after their address.
            own = {*emails, value_of("X-WR-CALNAME", outline.header).lower()}
            self._series += [
                _Series(kind, components, extent(components), zones, header, own)
                for (kind, _), components in outline.series.items()
            ]

    def listing(self, window: Window) -> Listing:
        """A series that cannot be read is named among the problems, and the rest are listed."""
        listing = Listing(rows=[], problems=[])
        first, last = f"{window.with_overdue.first:%Y%m%d}", f"{window.last:%Y%m%d}"
        for series in self._series:
            if series.days[0] > last or series.days[1] < first:
                continue
            if window.subject and series.words.isdisjoint(window.subject):
                continue
            try:
                rows, unknown = list(series.rows(window)), series.parsed[1]
                fault = f"has the unknown zone {quoted(unknown[0], 40)}" if rows and unknown else ""
                fault = fault and f"{fault}, so its time may be wrong"
            except Exception as error:  # the libraries raise many kinds for bad input
                rows, fault = [], f"cannot be read ({_cause(error)})"
            if any("\ufffd" in row["title"] for row in rows):
                fault = fault or "has letters that are not UTF-8; save it as UTF-8"
            listing["rows"] += rows
            if fault:
                title = quoted(value_of("SUMMARY", series.components[0]) or "untitled", 40)
                listing["problems"].append(f"{title} in {self._name} {fault}")
        return listing


@lru_cache(maxsize=4_096)  # a calendar that has changed still has most of its series
def _query(series: str, kind: str) -> Any:
    # Bytes, since a string may be taken for a file's path.
    calendar = icalendar.Calendar.from_ical(f"BEGIN:VCALENDAR\n{series}\nEND:VCALENDAR".encode())
    components = calendar.walk(kind)
    if not components:
        raise ValueError(f"it has no END:{kind} line")
    for component in components:
        _check(component)
    masters = [each for each in components if "RECURRENCE-ID" not in each]
    if masters and all(_word(each, "STATUS") == "CANCELLED" for each in masters):
        return None  # its moved instances go with it
    due = any("DUE" in each or {"DTSTART", "DURATION"} <= set(each) for each in components)
    return recurring_ical_events.of(calendar, components=[kind]) if due or kind != "VTODO" else None


def _check(component: Any) -> None:
    """Refuse what the libraries would skip in silence, or never finish."""
    for name, _ in component.errors:
        if not name or name.upper() in TIMES:
            raise ValueError(f"its {name.upper()} is not valid" if name else "a line is not valid")
    if component.name == "VEVENT" and "DTSTART" not in component:
        raise ValueError("it has no DTSTART")
    if "EXRULE" in component:
        raise ValueError("it has an EXRULE, which is obsolete")
    for rule in _all(component, "RRULE"):
        start: date = component.get("DTSTART", component.get("DUE")).dt
        recurrence.check(rule, start)
        if recurrence.never_matches(rule, start):
            component["RRULE"] = [each for each in _all(component, "RRULE") if each is not rule]


def _is_off(instance: Any, own: Collection[str]) -> bool:
    """Cancelled, done, or declined by the calendar's owner. Others' replies do not count."""
    if _word(instance, "STATUS") in ("CANCELLED", "COMPLETED"):
        return True
    if "COMPLETED" in instance or _word(instance, "PERCENT-COMPLETE") == "100":
        return True
    return bool(_CANCELLED_TITLE.match(_first(instance, "SUMMARY"))) or any(
        str(attendee.params.get("PARTSTAT", "")).upper() == "DECLINED"
        and any(
            str(address).lower().removeprefix("mailto:") in own
            for address in (attendee, attendee.params.get("EMAIL", attendee))
        )
        for attendee in _all(instance, "ATTENDEE")
    )


def _row(instance: Any) -> Row:
    if instance.name == "VTODO":
        kind, start, end = "deadline", instance["DUE"].dt, instance["DUE"].dt
    else:
        kind, start, end = "event", instance["DTSTART"].dt, instance["DTEND"].dt
        shown_as = _word(instance, "X-MICROSOFT-CDO-BUSYSTATUS")
        if _word(instance, "TRANSP") == "TRANSPARENT" or shown_as == "FREE":
            kind = "free"
        elif "TENTATIVE" in (_word(instance, "STATUS"), shown_as):
            kind = "tentative"
        # Exchange can write an all-day event as midnight to midnight in the organiser's zone.
        if _word(instance, "X-MICROSOFT-CDO-ALLDAYEVENT") == "TRUE":
            start, end = (_date_if_midnight(each) for each in (start, end))
    return Row(
        title=_plain(_first(instance, "SUMMARY")) or "untitled",
        start=start.isoformat(),
        end=end.isoformat(),
        place=_plain(_first(instance, "LOCATION"), 40),
        kind=kind,
        reminders=sorted({lead for lead in _leads(instance, start, end) if lead >= 0}),
    )


def _leads(instance: Any, start: date, end: date) -> Iterator[int]:
    for alarm in _all(instance, "X-ALARM"):
        anchor, _, written = alarm.partition(" ")
        with contextlib.suppress(ValueError, TypeError, OverflowError):  # the event still stands
            rings: Any = _TIME.from_ical(written)
            if not isinstance(rings, datetime):
                rings += end if anchor == "END" else start
            yield int((start - rings).total_seconds())


def _date_if_midnight(when: date) -> date:
    return when.date() if isinstance(when, datetime) and not when.hour + when.minute else when


def _all(component: Any, name: str) -> list[Any]:
    values = component.get(name, [])
    return values if isinstance(values, list) else [values]


def _first(component: Any, name: str) -> str:
    return next(map(str, _all(component, name)), "")


def _word(component: Any, name: str) -> str:
    return _first(component, name).strip().upper()


def _cause(error: Exception) -> str:
    if isinstance(error, recurring_ical_events.BadRuleStringFormat):
        return "its RRULE is not valid"
    return plain(error, 70) if isinstance(error, ValueError) else type(error).__name__
