"""`/attune timezone`."""

from ..core.speaker import Speaker
from ..services.profile import Profile
from ..services.zones import save_zone, zone_for, zone_name
from ..text.safe import quote_safe
from .zone_lookup import find_zone

_RESET = ("default", "reset", "auto")


def timezone(profile: Profile, speaker: Speaker, written: str) -> str:
    here = "" if speaker.direct else " in this chat"
    if not written:
        zone = describe_zone(profile, speaker)
        return f"Your time zone{here} is {zone}. To change it: /attune timezone Lisbon"
    try:
        return f"Your time zone{here} is now {set_zone(profile, speaker, written)}."
    except ValueError as error:
        return f'"{quote_safe(written, 40)}": {error}'


def set_zone(profile: Profile, speaker: Speaker, written: str) -> str:
    """Save a person's zone and return its proper name. Raises ValueError or StoreError."""
    resets = written.strip().lower() in _RESET
    save_zone(profile, speaker, "" if resets else find_zone(profile, written))
    return describe_zone(profile, speaker)


def describe_zone(profile: Profile, speaker: Speaker) -> str:
    return zone_name(zone_for(profile, speaker)) or "this machine's"
