"""Calling one source now, as the local user, to see what it says."""

from concurrent.futures import wait
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from ..core.speaker import LOCAL
from ..services.profile import Profile
from ..services.zones import zone_of
from ..settings.sources import STEP_SOURCES
from ..sources.protocol import SourceTurn
from ..sources.response_cache import afresh
from ..sources.runtime import calls, needs
from ..sources.runtime.refresher import Refresher
from ..sources.runtime.registry import load_one


def try_source(profile: Profile, name: str) -> str:
    """What it would answer if asked, even while it is off. Raises SourceError.

    Neither a cached answer nor our own backoff stands in for the call. A rate limit does.
    """
    if name in STEP_SOURCES:
        return str(import_module(f"..{STEP_SOURCES[name]}", __package__).trial(profile))
    options = profile.settings().context_sources.by_name()[name]
    entry = load_one(name, options, profile, calls.CALL_TIMEOUT_S)
    person = options.owner or LOCAL
    zone, now = zone_of(profile, person), profile.store.clock()
    turn = SourceTurn("", cwd=str(Path.cwd()), zone=zone, now=now)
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
