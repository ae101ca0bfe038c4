"""Expanding iCalendar text into the events and deadlines of a window. Needs the calendar extra."""

import re
from collections.abc import Collection, Iterator
from datetime import date, datetime
from typing import Any

import icalendar
import recurring_ical_events

from ...text.phrases import plain, quoted
from . import rules
from .entries import Listing, Row, Window
from .outline import may_touch, outlines, value_of
from .repairs import TIMES, mended
from .zone_names import ZoneNames, standard_name

# Outlook keeps a cancelled or declined meeting in a published feed, and changes only its title.
_CANCELLED_TITLE = re.compile(
    r"(?:cancell?ed(?: event)?|declined|abgesagt|abgelehnt|cancelad[oa]|annulé|annullat[oa]"
    r"|geannuleerd|отменено|已取消|キャンセル済み) ?[:：]",
    re.I,
)


def read(text: str, name: str, window: Window, emails: Collection[str]) -> Listing:
    """A series that cannot be read is named among the problems, and the rest are listed."""
    listing = Listing(rows=[], problems=[])
    for outline in outlines(text, name):
        if value_of("METHOD", outline.header).upper() == "CANCEL":
            continue
        zones = ZoneNames(outline.zones)
        default_zone = standard_name(value_of("X-WR-TIMEZONE", outline.header))
        header = f"X-WR-TIMEZONE:{default_zone}\n" if default_zone else ""
        # Google names a person's main calendar after their address.
        own = {*emails, value_of("X-WR-CALNAME", outline.header).lower()}
        for (kind, _), components in outline.series.items():
            if not may_touch(components, window):
                continue
            title = quoted(value_of("SUMMARY", components[0]) or "untitled", 40)
            try:
                series, unknown = zones.resolve("\n".join(map(mended, components)))
                rows = list(_expand(header + series, kind, window, own))
            except Exception as error:  # the libraries raise many kinds for bad input
                listing["problems"].append(f"{title} in {name} cannot be read ({_cause(error)})")
                continue
            listing["rows"] += rows
            if unknown and rows:
                listing["problems"].append(
                    f"{title} in {name} has the unknown zone {quoted(unknown[0], 40)},"
                    " so its time may be wrong"
                )
    return listing


def _expand(series: str, kind: str, window: Window, own: Collection[str]) -> Iterator[Row]:
    # Bytes, since a string may be taken for a file's path.
    calendar = icalendar.Calendar.from_ical(f"BEGIN:VCALENDAR\n{series}\nEND:VCALENDAR".encode())
    components = calendar.walk(kind)
    if not components:
        raise ValueError(f"it has no END:{kind} line")
    for component in components:
        _check(component, window)
    masters = [each for each in components if "RECURRENCE-ID" not in each]
    if masters and all(_word(each, "STATUS") == "CANCELLED" for each in masters):
        return  # its moved instances go with it
    if kind == "VTODO":
        if not any("DUE" in each or {"DTSTART", "DURATION"} <= set(each) for each in components):
            return
        window = window.with_overdue
    query = recurring_ical_events.of(calendar, components=[kind])
    for instance in query.between(window.first, window.last):
        if not _is_off(instance, own):
            yield _row(instance)


def _check(component: Any, window: Window) -> None:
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
        rules.check(rule, start, window.last)
        if rules.never_matches(rule, start):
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
        title=plain(_first(instance, "SUMMARY")) or "untitled",
        start=start.isoformat(),
        end=end.isoformat(),
        place=plain(_first(instance, "LOCATION"), 40),
        kind=kind,
    )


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
