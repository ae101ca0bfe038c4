"""The routes behind the dashboard's tab. Hermes mounts them behind its own authentication."""

import functools
from collections.abc import Iterator
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, HTTPException, Query

from ..actions import dashboard, rules
from ..actions.report import report, summary_of
from ..hermes import compat
from ..hermes.profiles import active_home, home_of, profile_at, standalone_context
from ..services.profile import Profile
from ..store import StoreError
from ..store.mutes import set_muted
from ..store.schema import TURN_KINDS
from ..text.files import UnreadableFile

SUMMARY_DAYS = 30

router = APIRouter()
_profile_at = functools.lru_cache(maxsize=16)(profile_at)


def _chosen_profile(profile: str = "") -> Iterator[Profile]:
    home = home_of(profile) if profile else active_home()
    if home is None:
        raise HTTPException(404, "no such profile")
    try:
        yield _profile_at(home, standalone_context)
    except StoreError as error:
        raise HTTPException(503, str(error)) from None
    except (UnreadableFile, OSError, ValueError) as error:  # a refused setting is a ValueError
        raise HTTPException(409, str(error)) from None


Chosen = Annotated[Profile, Depends(_chosen_profile)]
Id = Annotated[str, Body(min_length=1, max_length=300)]


@router.get("/overview")
def overview(profile: Chosen, ledger: bool = True) -> dict[str, Any]:
    """The tab leaves out the ledger, which takes longest, and asks `/report` for it."""
    found = dashboard.overview(profile)
    if ledger:
        totals = summary_of(profile, SUMMARY_DAYS)
        found["days"] = list(map(asdict, totals.days))
        found["misses"] = list(map(asdict, totals.misses))
        found["net_tokens"] = totals.saving.net_tokens
    return found


@router.get("/report")
def savings(profile: Chosen) -> dict[str, Any]:
    compat.set_hermes_home_override(profile.home)  # it ends with this request's context
    return report(profile)


@router.get("/turns")
def turns(
    profile: Chosen,
    before: Annotated[int | None, Query(ge=1, lt=2**62)] = None,
    person: str = "",
    chat: str = "",
    kind: Annotated[str, Query(pattern=f"^(|{'|'.join(TURN_KINDS)})$")] = "",
    q: Annotated[str, Query(max_length=200)] = "",
) -> dict[str, Any]:
    if bool(person) != bool(chat):
        raise HTTPException(422, "give both person and chat, or neither")
    return dashboard.turns(profile, before, (person, chat) if person else (), kind, q)


@router.post("/chats")
def mute_chat(
    profile: Chosen, person: Id, chat: Id, muted: Annotated[bool, Body()]
) -> dict[str, bool]:
    set_muted(profile.store, person, chat, muted)
    return {"muted": muted}


@router.post("/states")
def mute_state(
    profile: Chosen, name: Annotated[str, Body()], muted: Annotated[bool, Body()]
) -> dict[str, bool]:
    if name not in dashboard.states(profile):
        raise HTTPException(404, "no such state")
    dashboard.mute_state(profile, name, muted)
    return {"muted": muted}


@router.post("/rules/{number}/drop")
def drop_rule(profile: Chosen, number: int) -> dict[str, bool]:
    rule = next((each for each in rules.list_rules(profile) if each.id == number), None)
    if rule is None:
        raise HTTPException(404, "no such rule; it may have been dropped already")
    rules.drop_rule(profile, rule)
    return {"dropped": True}


@router.post("/sources/{name}/check")
def check_source(profile: Chosen, name: str) -> dict[str, Any]:
    if name not in profile.settings().context_sources.by_name():
        raise HTTPException(404, "no such source")
    return dashboard.check_source(profile, name)
