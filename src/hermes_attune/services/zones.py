"""Each person's time zone."""

import re
from datetime import timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from ..core.speaker import LOCAL, Speaker, ids_of
from ..settings import Settings
from ..store import keys
from .profile import Profile
from .state import TurnState

_OFFSET = re.compile(r"(?:utc|gmt)? ?([+-]) ?(0?\d|1[0-4])(?::?([0-5]\d))?", re.IGNORECASE)


def zone_of_turn(state: TurnState) -> tzinfo:
    """For `TurnState.part`, so that a turn looks it up once."""
    return zone_for(state.profile, state.speaker, state.settings)


def zone_for(profile: Profile, speaker: Speaker, settings: Settings | None = None) -> tzinfo:
    """The zone of a turn. One that was set in private tells where a person is, so stays there."""
    if speaker.direct or not speaker.person:
        return zone_of(profile, speaker.person, settings)
    chosen = profile.store.get(keys.GROUP_TIMEZONE, "", person=speaker.person, chat=speaker.chat)
    return zone_named(chosen) or zone_of(profile, "", settings)


def zone_of(profile: Profile, person: str = LOCAL, settings: Settings | None = None) -> tzinfo:
    """For what one person reads alone: their choice, else Hermes' `timezone`, else this machine's.

    With no person it is the zone that Hermes' scheduler runs in.
    """
    for each in ids_of(person, (settings or profile.settings()).owners):
        if zone := zone_named(profile.store.get(keys.TIMEZONE, "", person=each)):
            return zone
    if zone := zone_named(profile.host.timezone()):
        return zone
    from dateutil.tz import tzlocal

    machines: tzinfo = tzlocal()
    return machines


def zone_name(zone: tzinfo) -> str:
    """Empty for the machine's own, which has no portable name."""
    return str(zone) if isinstance(zone, ZoneInfo | timezone) else ""


def save_zone(profile: Profile, speaker: Speaker, name: str) -> None:
    """An empty name undoes the choice. Raises StoreError."""
    store, key = profile.store, keys.TIMEZONE if speaker.direct else keys.GROUP_TIMEZONE
    store.update(key, lambda _: name, person=speaker.person, chat=speaker.chat, patient=True)
    if speaker.direct:
        for other in ids_of(speaker.person, profile.settings().owners)[1:]:
            store.delete(key, person=other)


def zone_named(name: str) -> tzinfo | None:
    """By its name in the tz database, or as an offset such as UTC+5:30."""
    if offset := _OFFSET.fullmatch(name):
        span = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-span if offset[1] == "-" else span)
    try:
        return ZoneInfo(name) if name else None
    except (KeyError, ValueError, OSError):
        return None
