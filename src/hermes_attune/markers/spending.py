"""What keeps markers cheap: a cache for each conversation, and an hourly cap for each person."""

import contextlib
import hashlib
import json

from ..moment import Moment
from ..store import StoreError
from .parser import Marker

MAX_PER_MESSAGE = 5
MAX_PER_HOUR = 60
_HOUR_S = 3_600
_CACHE_S = {"ask": 24 * _HOUR_S, "search": _HOUR_S}


def recall(moment: Moment, marker: Marker) -> list[str] | None:
    for settled in (True, False):
        found = moment.store.get(_key(moment, marker, settled), **_owner(moment))
        if isinstance(found, list):
            return found
    return None


def remember(moment: Moment, marker: Marker, found: list[str]) -> None:
    if marker.kind == "search" and not found:
        return  # engines that are rate-limited answer with no hits
    key = _key(moment, marker, settled=marker.kind == "search" or len(found) == 1)
    moment.store.put(key, found, ttl=_CACHE_S[marker.kind], **_owner(moment))


def allow(moment: Moment, wanted: int) -> int:
    """Count up to `wanted` calls against the last hour's. Returns how many may be made."""
    now, granted = moment.turn.now, wanted

    def spend(times: list[float] | None) -> list[float]:
        nonlocal granted
        recent = [at for at in times or () if abs(now - at) < _HOUR_S]
        granted = max(0, min(wanted, MAX_PER_HOUR - len(recent)))
        return recent + [now] * granted

    # Senders whom the host cannot name share their chat's allowance.
    person = moment.speaker.person
    chat = "" if person else moment.speaker.chat
    if wanted:
        with contextlib.suppress(StoreError):
            moment.store.update("markers:calls", spend, person=person, chat=chat, ttl=_HOUR_S)
    return granted


def _key(moment: Moment, marker: Marker, settled: bool) -> str:
    # An unsure answer holds for its own sentence only, so that adding detail gets a new one.
    parts = [moment.turn.session_id, *marker.identity, "" if settled else marker.sentence]
    return "markers:found:" + hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def _owner(moment: Moment) -> dict[str, str]:
    return {"person": moment.speaker.person, "chat": moment.speaker.chat}
