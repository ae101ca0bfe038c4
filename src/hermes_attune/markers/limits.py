"""What keeps markers cheap: a cache for each conversation, and an hourly cap for each person."""

import contextlib
import hashlib
import json

from ..services.context import TurnContext
from ..store import StoreError, keys
from .corrections import owner_of
from .parser import Marker

MAX_PER_MESSAGE = 5
MAX_PER_HOUR = 60
_CACHE_S = {"ask": 24 * keys.HOUR_S, "search": keys.HOUR_S}


def recall(context: TurnContext, marker: Marker) -> list[str] | None:
    for settled in (True, False):
        found = context.store.get(_key(context, marker, settled), **owner_of(context.speaker))
        if isinstance(found, list):
            return found
    return None


def remember(context: TurnContext, marker: Marker, found: list[str]) -> None:
    if marker.kind == "search" and not found:
        return  # engines that are rate-limited answer with no hits
    key = _key(context, marker, settled=marker.kind == "search" or len(found) == 1)
    context.store.put(key, found, ttl=_CACHE_S[marker.kind], **owner_of(context.speaker))


def allow(context: TurnContext, wanted: int) -> int:
    """Count up to `wanted` calls against the last hour's. Returns how many may be made."""
    now, granted = context.turn.now, wanted

    def spend(times: list[float] | None) -> list[float]:
        nonlocal granted
        recent = [at for at in times or () if abs(now - at) < keys.HOUR_S]
        granted = max(0, min(wanted, MAX_PER_HOUR - len(recent)))
        return recent + [now] * granted

    # Senders whom the host cannot name share their chat's allowance.
    person = context.speaker.person
    chat = "" if person else context.speaker.chat
    if wanted:
        with contextlib.suppress(StoreError):
            context.store.update(keys.MARKER_CALLS, spend, person=person, chat=chat)
    return granted


def _key(context: TurnContext, marker: Marker, settled: bool) -> keys.Key:
    # An unsure answer holds for its own sentence only, so that adding detail gets a new one.
    parts = [context.turn.session_id, *marker.identity, "" if settled else marker.sentence]
    parts += marker.rejected
    return keys.MARKER_ANSWERS + hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]
