"""`/attune snooze 2h`: no offers or alerts for a while."""

import re

from ..core.speaker import Speaker
from ..services.profile import Profile
from ..store import Store, keys
from ..text.safe import quote_safe

LONGEST_DAYS = 30
_UNIT_S = {"m": 60, "h": 3_600, "d": 86_400, "w": 604_800}
_PART = r"(\d{1,5}(?:[.,]\d{1,2})?) ?(m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?) ?"
_USAGE = f"Give a length of up to {LONGEST_DAYS} days, such as 45m, 2h, 1h30m or 3d; or off."


def snooze(profile: Profile, speaker: Speaker, written: str) -> str:
    """Raises StoreError."""
    store, length = profile.store, written.strip().lower().removeprefix("for ") or "1h"
    if length in ("off", "0"):
        store.update(keys.SNOOZE, lambda _: None, person=speaker.person, patient=True)
        return "The snooze is over."
    seconds = _seconds(length)
    if not 0 < seconds <= LONGEST_DAYS * _UNIT_S["d"]:
        return f'Cannot snooze for "{quote_safe(written, 40)}". {_USAGE}'
    span = [store.clock(), store.clock() + seconds]
    store.update(keys.SNOOZE, lambda _: span, person=speaker.person, patient=True)
    return f"No offers or alerts for {length}. Whatever is still true then will be sent."


def is_snoozed(store: Store, person: str, now: float) -> bool:
    span = store.get(keys.SNOOZE, person=person)
    # The start is kept so that a snooze set under a wrong clock cannot last for years.
    return bool(span) and abs(now - span[0]) < span[1] - span[0]


def _seconds(length: str) -> float:
    if not re.fullmatch(f"(?:{_PART})+", length[:60]) or len(length) > 60:
        return 0
    parts = re.findall(_PART, length)
    return sum(float(number.replace(",", ".")) * _UNIT_S[unit[0]] for number, unit in parts)
