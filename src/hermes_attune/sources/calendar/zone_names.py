"""Giving each TZID in a calendar a name that icalendar resolves to the right zone."""

import functools
import hashlib
import re
from zoneinfo import available_timezones

from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from .outline import value_of

_REFERENCE = re.compile(
    r'^((?:DTSTART|DTEND|DUE|EXDATE|RDATE|RECURRENCE-ID)(?:;[^:\n]*?)?);TZID=("[^"\n]*"|[^:;\n]*)',
    re.I | re.M,
)


class ZoneNames:
    def __init__(self, definitions: list[str]) -> None:
        self._definitions = {value_of("TZID", each).strip('"'): each for each in definitions}

    def resolve(self, series: str) -> tuple[str, list[str]]:
        """The series after the definitions that it needs, and the zones that nothing defines."""
        needed: dict[str, str] = {}
        unknown: list[str] = []

        def rename(reference: re.Match[str]) -> str:
            written = reference[2].strip('" ').replace("\\,", ",")
            if name := standard_name(written):
                return f"{reference[1]};TZID={name}"
            if name := None if written in self._definitions else _by_city(written):
                return f"{reference[1]};TZID={name}"
            if definition := self._definitions.get(written) or _fixed_offset(written):
                # icalendar remembers a zone by name for the life of the process, and Outlook
                # calls every custom zone "Customized Time Zone".
                name = "attune-" + hashlib.sha256(definition.encode()).hexdigest()[:12]
                needed[name] = re.sub(r"(?im)^TZID[;:].*", f"TZID:{name}", definition)
                return f"{reference[1]};TZID={name}"
            unknown.append(written)
            return reference[1]

        renamed = _REFERENCE.sub(rename, series)
        return "\n".join([*needed.values(), renamed]), unknown


def standard_name(written: str) -> str | None:
    """The IANA name for a zone in any letter case, by its Windows name or behind a vendor path."""
    parts = written.lower().strip("/").split("/")
    tails = ("/".join(parts[start:]) for start in range(len(parts) if written[:1] == "/" else 1))
    return next((_known()[tail] for tail in tails if tail in _known()), None)


def _by_city(written: str) -> str | None:
    """For Outlook's display names, such as `(UTC+01:00) Amsterdam, Berlin`."""
    label = re.sub(r"^\((?:utc|gmt)[^)]*\) *", "", written.lower())
    if region := re.match(r"(?:us-)?(eastern|central|mountain|pacific)(?: time|$)", label):
        return _known().get(f"{region[1]} standard time")
    cities = {name.rpartition("/")[2].replace("_", " "): zone for name, zone in _known().items()}
    places = (each.strip() for each in re.split(r"[,/]", label))
    return next((cities[place] for place in places if place in cities), None)


def _fixed_offset(written: str) -> str | None:
    """A definition for a name such as `GMT+0200`."""
    if not (found := re.fullmatch(r"(?:UTC|GMT) ?([+-])(0?\d|1[0-4]):?(\d\d)?", written, re.I)):
        return None
    offset = f"{found[1]}{found[2]:0>2}{found[3] or '00'}"
    rules = f"DTSTART:19700101T000000\nTZOFFSETFROM:{offset}\nTZOFFSETTO:{offset}"
    return f"BEGIN:VTIMEZONE\nTZID:fixed\nBEGIN:STANDARD\n{rules}\nEND:STANDARD\nEND:VTIMEZONE"


@functools.cache
def _known() -> dict[str, str]:
    names = available_timezones()
    windows = {name.lower(): zone for name, zone in WINDOWS_TO_OLSON.items() if zone in names}
    return windows | {name.lower(): name for name in names}
