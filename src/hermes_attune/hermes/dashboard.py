"""The routes behind the dashboard's tab. Hermes mounts them behind its own authentication."""

import functools
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, HTTPException, Query

from ..labels import STATES
from ..routing import ledger
from ..settings.editing import SettingRefused, set_settings
from ..sources.status import statuses
from ..speaker import LOCAL
from ..store import StoreError, journal
from ..store.mutes import all_muted, set_muted
from ..store.records import DAY_S
from ..text.files import UnreadableFile
from ..workspace import Workspace
from .profiles import active_home, home_of

PAGE_TURNS = 25
LISTED_CHATS = 50
SUMMARY_DAYS = 30

router = APIRouter()
_workspace_at = functools.lru_cache(maxsize=16)(Workspace.at)


def _chosen_workspace(profile: str = "") -> Workspace:
    home = home_of(profile) if profile else active_home()
    if home is None:
        raise HTTPException(404, "no such profile")
    return _workspace_at(home)


Chosen = Annotated[Workspace, Depends(_chosen_workspace)]


@router.get("/overview")
def overview(workspace: Chosen) -> dict[str, Any]:
    store, settings = workspace.store, workspace.settings()
    totals = ledger.summary(store, store.clock() - SUMMARY_DAYS * DAY_S)
    muted, silenced = all_muted(store), _silenced(workspace)
    chats = dict.fromkeys([(LOCAL, LOCAL), *muted, *journal.speakers(store, LISTED_CHATS)])
    return {
        "sources": [
            {"name": each.name, "state": each.state, "age_s": each.age_s, "error": each.error}
            for each in statuses(workspace)
        ],
        "routing_mode": settings.routing.mode,
        "days": [asdict(day) for day in totals.days],
        "net_tokens": totals.saving.net_tokens,
        "misses": [asdict(misses) for misses in totals.misses],
        "chats": [
            {"person": person, "chat": chat, "muted": (person, chat) in muted}
            for person, chat in chats
        ],
        "states": [{"name": name, "muted": name in silenced} for name in _states(workspace)],
        "problems": [*map(str, settings.problems), *filter(None, [store.last_error])],
    }


@router.get("/turns")
def turns(
    workspace: Chosen, before: Annotated[int | None, Query(ge=1, lt=2**62)] = None
) -> dict[str, Any]:
    entries = journal.page(workspace.store, PAGE_TURNS + 1, before)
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
    workspace: Chosen,
    person: Annotated[str, Body(min_length=1, max_length=300)],
    chat: Annotated[str, Body(min_length=1, max_length=300)],
    muted: Annotated[bool, Body()],
) -> dict[str, bool]:
    try:
        set_muted(workspace.store, person, chat, muted)
    except StoreError as error:
        raise HTTPException(503, str(error)) from None
    return {"muted": muted}


@router.post("/states")
def mute_state(
    workspace: Chosen, name: Annotated[str, Body()], muted: Annotated[bool, Body()]
) -> dict[str, bool]:
    if name not in _states(workspace):
        raise HTTPException(404, "no such state")
    silenced = _silenced(workspace) | {name} if muted else _silenced(workspace) - {name}
    changes = {"signals.enabled": True, "signals.disabled": sorted(silenced)}
    try:
        set_settings(workspace.home / "config.yaml", changes)
    except (SettingRefused, UnreadableFile, OSError) as error:
        raise HTTPException(409, str(error)) from None
    return {"muted": muted}


def _states(workspace: Workspace) -> list[str]:
    return list(dict.fromkeys([*STATES, *workspace.settings().signals.custom]))


def _silenced(workspace: Workspace) -> set[str]:
    signals, states = workspace.settings().signals, set(_states(workspace))
    everything = not signals.enabled or "all" in signals.disabled
    return states if everything else states.intersection(signals.disabled)
