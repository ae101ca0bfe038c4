"""Calling one source now, as the local user, to see what it says."""

from concurrent.futures import wait
from dataclasses import replace
from pathlib import Path

from ..core.speaker import LOCAL
from ..services.profile import Profile
from ..services.zones import zone_of
from .protocol import SourceTurn
from .response_cache import afresh
from .runtime import calls, needs
from .runtime.refresher import Refresher
from .runtime.registry import load_one


def try_source(profile: Profile, name: str) -> str:
    """What it would answer if asked, even while it is off. Raises SourceError.

    Neither a cached answer nor our own backoff stands in for the call. A rate limit does.
    """
    options = profile.settings().context_sources.by_name()[name]
    entry = load_one(name, options, profile, calls.CALL_TIMEOUT_S)
    person = options.owner or LOCAL
    zone, now = zone_of(profile, person), profile.store.clock()
    turn = SourceTurn("", cwd=str(Path.cwd()), zone=zone, now=now)
    if entry.traits.inline:
        wanted = [needs.Need(entry, "fetch", person, 0, arguments=(turn, {}))]
    elif entry.traits.per_turn:
        wanted = []
    else:
        wanted = needs.triggered(entry, turn, dict.fromkeys(entry.topics, 1.0))
    if "poll" in entry.methods and not wanted:
        wanted = [needs.standing(entry, "poll", person, turn.cwd)]
    if not wanted:
        wanted = needs.triggered(entry, replace(turn, signals={"frustration": 1.0}), {})
    if "alerts" in entry.methods and not entry.built_in:
        wanted.append(needs.standing(entry, "alerts", person, turn.cwd))
    refresher = Refresher(profile.store)
    try:
        with afresh():
            outcomes = [refresher.start(need, insist=True).outcome for need in wanted]
        wait(outcomes)
        return "\n".join(filter(None, (_shown(each.result().value) for each in outcomes)))
    finally:
        refresher.close()


def _shown(value: str | list[dict[str, str]]) -> str:
    return value if isinstance(value, str) else "\n".join(f"Alert: {a['text']}" for a in value)
