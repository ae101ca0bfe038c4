"""The routes behind the dashboard's tab. Hermes mounts them behind its own authentication."""

import functools
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, HTTPException, Query

from ..core.labels import STATES
from ..core.speaker import LOCAL
from ..hermes.profiles import active_home, home_of
from ..routing.cost import ledger
from ..services.profile import Profile
from ..settings.editing import SettingRefused, set_settings
from ..sources.status import statuses
from ..store import StoreError, journal
from ..store.keys import DAY_S
from ..store.mutes import all_muted, set_muted
from ..text.files import UnreadableFile

PAGE_TURNS = 25
LISTED_CHATS = 50
SUMMARY_DAYS = 30

router = APIRouter()
_profile_at = functools.lru_cache(maxsize=16)(Profile.at)


def _chosen_profile(profile: str = "") -> Profile:
    home = home_of(profile) if profile else active_home()
    if home is None:
        raise HTTPException(404, "no such profile")
    return _profile_at(home)


Chosen = Annotated[Profile, Depends(_chosen_profile)]


@router.get("/overview")
def overview(profile: Chosen) -> dict[str, Any]:
    store, settings = profile.store, profile.settings()
    totals = ledger.summary(store, store.clock() - SUMMARY_DAYS * DAY_S)
    muted, silenced = all_muted(store), _silenced(profile)
    chats = dict.fromkeys([(LOCAL, LOCAL), *muted, *journal.speakers(store, LISTED_CHATS)])
    return {
        "sources": [
            {"name": each.name, "state": each.state, "age_s": each.age_s, "error": each.error}
            for each in statuses(profile)
        ],
        "routing_mode": settings.routing.mode,
        "days": [asdict(day) for day in totals.days],
        "net_tokens": totals.saving.net_tokens,
        "misses": [asdict(misses) for misses in totals.misses],
        "chats": [
            {"person": person, "chat": chat, "muted": (person, chat) in muted}
            for person, chat in chats
        ],
        "states": [{"name": name, "muted": name in silenced} for name in _states(profile)],
        "problems": [*map(str, settings.problems), *filter(None, [store.last_error])],
    }


@router.get("/turns")
def turns(
    profile: Chosen, before: Annotated[int | None, Query(ge=1, lt=2**62)] = None
) -> dict[str, Any]:
    entries = journal.page(profile.store, PAGE_TURNS + 1, before)
    shown = ("signals", "topics", "cues", "dropped", "timings_ms")
    return {
        "turns": [
            {
                **{name: getattr(entry, name) for name in ("id", "at", "person", "chat", "note")},
                **{name: entry.details.get(name, {}) for name in shown},
                "delivered": entry.delivered,
                "elapsed_ms": entry.details.get("elapsed_ms", 0),
            }
            for entry in entries[:PAGE_TURNS]
        ],
        "more": len(entries) > PAGE_TURNS,
    }


@router.post("/chats")
def mute_chat(
    profile: Chosen,
    person: Annotated[str, Body(min_length=1, max_length=300)],
    chat: Annotated[str, Body(min_length=1, max_length=300)],
    muted: Annotated[bool, Body()],
) -> dict[str, bool]:
    try:
        set_muted(profile.store, person, chat, muted)
    except StoreError as error:
        raise HTTPException(503, str(error)) from None
    return {"muted": muted}


@router.post("/states")
def mute_state(
    profile: Chosen, name: Annotated[str, Body()], muted: Annotated[bool, Body()]
) -> dict[str, bool]:
    if name not in _states(profile):
        raise HTTPException(404, "no such state")
    silenced = _silenced(profile) | {name} if muted else _silenced(profile) - {name}
    changes = {"signals.enabled": True, "signals.disabled": sorted(silenced)}
    try:
        set_settings(profile.home / "config.yaml", changes)
    except (SettingRefused, UnreadableFile, OSError) as error:
        raise HTTPException(409, str(error)) from None
    return {"muted": muted}


def _states(profile: Profile) -> list[str]:
    return list(dict.fromkeys([*STATES, *profile.settings().signals.custom]))


def _silenced(profile: Profile) -> set[str]:
    signals, states = profile.settings().signals, set(_states(profile))
    everything = not signals.enabled or "all" in signals.disabled
    return states if everything else states.intersection(signals.disabled)
