"""What the dashboard's tab shows of a profile, and the changes that it makes."""

import json
from importlib.metadata import entry_points
from typing import Any

from ..core.errors import SourceError
from ..core.labels import PUSHBACK, STATES
from ..core.speaker import LOCAL
from ..engine.trial import try_source
from ..formats.state_db import names_in
from ..hermes import failures
from ..hermes.profiles import active_home
from ..rules.checking.check import HELD
from ..services.profile import Profile, hermes_setting
from ..settings.sources import BUILT_IN, STEP_SOURCES
from ..sources.status import statuses
from ..store import journal
from ..store.mutes import all_muted
from ..store.schema import TURN_KINDS
from .rules import effect_of, list_rules
from .settings import save

PAGE_TURNS = 25
LISTED_HOLDS = 200
_DETAILS = ("signals", "pushback", "topics", "cues", "evidence", "dropped", "timings_ms")


def overview(profile: Profile) -> dict[str, Any]:
    store, settings = profile.store, profile.settings()
    muted, silenced = set(all_muted(store)), _silenced(profile)
    rules, speakers = list_rules(profile), list(journal.speakers(store))
    chats = {(LOCAL, LOCAL), *muted, *((person, chat) for person, chat, _ in speakers)}
    latest = journal.page(store, 1)
    failure = failures.since(profile.home, latest[0].at if latest else 0)
    holds = store.read("SELECT count(*) FROM events WHERE kind = ?", [HELD]) or [(0,)]
    recent = store.read(
        "SELECT json_set(data, '$.at', at, '$.person', person, '$.chat', chat) FROM events"
        " WHERE kind = ? ORDER BY at DESC LIMIT ?",
        [HELD, LISTED_HOLDS],
    )
    return {
        "enabled": _is_enabled(profile),
        "retention_days": settings.retention_days,
        "counts": {kind: journal.count(store, kind) for kind in TURN_KINDS}
        | {"rules": len(rules), "held": holds[0][0]},
        "has_turns": bool(latest),
        "names": names_in(profile.home, [session for _, _, session in speakers]),
        "rules": [
            {key: getattr(rule, key) for key in ("id", "quote", "person", "chat", "said_at")}
            | {"where": rule.where, "effect": effect_of(profile, rule)}
            for rule in rules
        ],
        "held": [json.loads(each) for (each,) in recent],
        "sources": [
            {"name": each.name, "state": each.state, "age_s": each.age_s}
            | {"error": "" if each.state == "ok" else each.error}
            # Built-in sources only read, so the tab may try one that was never called.
            | {"untried": each.state == "unused" and each.name in {*BUILT_IN} - {*STEP_SOURCES}}
            for each in statuses(profile)
        ],
        "routing_mode": settings.routing.mode,
        "chats": [
            {"person": person, "chat": chat, "muted": (person, chat) in muted}
            for person, chat in sorted(chats)
        ],
        "states": [{"name": name, "muted": name in silenced} for name in states(profile)],
        "damaged": [path.name for path in store.damaged_copies()],
        "problems": [*map(str, settings.problems), *filter(None, [store.last_error, failure])],
    }


def turns(
    profile: Profile, before: int | None, who: tuple[str, ...], kind: str, words: str
) -> dict[str, Any]:
    entries, onward = journal.find(profile.store, PAGE_TURNS, before, who, kind, words)
    shown = [
        {name: getattr(entry, name) for name in ("id", "at", "person", "chat", "note", "delivered")}
        | {name: entry.details.get(name, {}) for name in _DETAILS}
        | {"elapsed_ms": entry.details.get("elapsed_ms", 0)}
        for entry in entries
    ]
    return {"turns": shown, "more": onward is not None, "next": onward}


def check_source(profile: Profile, name: str) -> dict[str, Any]:
    """The answer itself may be private, and is not returned."""
    options = profile.settings().context_sources.by_name()[name]
    if getattr(options, "mcp", "") and profile.home != active_home():
        raise ValueError(f"this needs its own profile's MCP servers: use `sources --try {name}`")
    try:
        try_source(profile, name)
    except SourceError as error:
        return {"state": "failing", "error": str(error)}
    return {"state": "ok", "error": "", "age_s": 0}


def states(profile: Profile) -> list[str]:
    return list(dict.fromkeys([*STATES, *PUSHBACK, *profile.settings().signals.custom]))


def mute_state(profile: Profile, name: str, muted: bool) -> None:
    silenced = _silenced(profile) | {name} if muted else _silenced(profile) - {name}
    save(profile, {"signals.enabled": True, "signals.disabled": sorted(silenced)})


def _silenced(profile: Profile) -> set[str]:
    signals, names = profile.settings().signals, set(states(profile))
    everything = not signals.enabled or "all" in signals.disabled
    return names if everything else names.intersection(signals.disabled)


def _is_enabled(profile: Profile) -> bool:
    """Read from its files, as the dashboard's process has loaded only its own profile's plugins."""
    folders = {path.parts[-3] for path in profile.home.glob("plugins/*/src/hermes_attune")}
    names, home = {"attune", *folders}, profile.home
    on, off = (
        any(repr(name) in hermes_setting(home, "plugins", key) for name in names)
        for key in ("enabled", "disabled")
    )
    return on and not off and bool(folders or entry_points(name="attune"))
