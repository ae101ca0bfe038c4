"""Each person's time zone."""

import difflib
import re
import time
import unicodedata
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from ..store import keys
from .profile import Profile

_RESET = ("default", "reset", "auto")
_OFFSET = re.compile(r"(?:utc|gmt)?_?([+-])_?(0?\d|1[0-4])(?::?([0-5]\d))?", re.IGNORECASE)
_EPOCH = datetime(1970, 1, 1)


class MachineZone(tzinfo):
    """The operating system's zone, daylight saving included. It has no portable name."""

    def utcoffset(self, dt: datetime | None) -> timedelta:
        return timedelta(seconds=self._at(dt).tm_gmtoff)

    def dst(self, dt: datetime | None) -> timedelta:
        return timedelta(hours=self._at(dt).tm_isdst > 0)

    def tzname(self, dt: datetime | None) -> str:
        return self._at(dt).tm_zone

    def fromutc(self, dt: datetime) -> datetime:
        seconds = (dt.replace(tzinfo=None) - _EPOCH).total_seconds()
        try:
            return datetime.fromtimestamp(seconds).replace(tzinfo=self)
        except (OverflowError, OSError, ValueError):
            return dt + self.utcoffset(None)

    def _at(self, dt: datetime | None) -> time.struct_time:
        try:
            return time.localtime(dt.replace(tzinfo=None).timestamp() if dt else None)
        except (OverflowError, OSError, ValueError):
            return time.localtime()  # Windows knows no date before 1970


_MACHINE = MachineZone()


def zone_of(profile: Profile, person: str = "local") -> tzinfo:
    """The person's own choice, else Hermes' `timezone`, else this machine's."""
    chosen = profile.store.get(keys.TIMEZONE, "", person=person) if person else ""
    return _named(chosen) or _named(profile.host.timezone()) or _MACHINE


def zone_name(zone: tzinfo) -> str:
    """Empty for the machine's own."""
    return "" if isinstance(zone, MachineZone) else str(zone)


def set_zone(profile: Profile, person: str, written: str) -> str:
    """Save a person's zone and return its proper name. Raises ValueError or StoreError."""
    name = "" if written.strip().lower() in _RESET else _proper_name(written)
    profile.store.update(keys.TIMEZONE, lambda _: name, person=person, patient=True)
    return name or zone_name(zone_of(profile, person)) or "this machine's"


def _named(name: str) -> tzinfo | None:
    if not name:
        return None
    if offset := _OFFSET.fullmatch(name):
        span = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-span if offset[1] == "-" else span)
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        return None


def _proper_name(written: str) -> str:
    """Takes a zone in any letter case, its city alone, or an offset such as UTC+5:30."""
    plain = unicodedata.normalize("NFKD", written.replace("−", "-")).encode("ascii", "ignore")
    key = "_".join(plain.decode().lower().strip(" \"'").split())
    if _OFFSET.fullmatch(key):
        return str(_named(key))
    zones = sorted(available_timezones() - {"localtime", "Factory"}, reverse=True)
    names = {zone.rpartition("/")[2].lower(): zone for zone in zones}
    names |= {zone.lower(): zone for zone in zones}
    if key in names:
        return names[key]
    if close := difflib.get_close_matches(key, names, n=1, cutoff=0.8):
        raise ValueError(f"no such zone; did you mean {names[close[0]]}?")
    raise ValueError("no such zone; use one such as Europe/London, Asia/Shanghai or UTC+5:30")
