"""Calling one source now, as the local user, to see what it says."""

from concurrent.futures import wait
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from ..core.speaker import LOCAL, LOCAL_SPEAKER
from ..services.profile import Profile
from ..services.zones import zone_of
from ..settings.sources import STEP_SOURCES
from ..sources.protocol import SourceTurn
from ..sources.response_cache import afresh
from ..sources.runtime import calls
from ..sources.runtime.backoff import Backoff
from ..sources.runtime.fetch import Fetcher, Need, triggered
from ..sources.runtime.registry import load_one


def try_source(profile: Profile, name: str) -> str:
    """What it would answer if asked, even while it is off. Raises SourceError.

    Neither a cached answer nor our own backoff stands in for the call. A rate limit does.
    """
    if name in STEP_SOURCES:
        return str(import_module(f"..{STEP_SOURCES[name]}", __package__).trial(profile))
    options = profile.settings().context_sources.by_name()[name]
    entry = load_one(name, options, profile, calls.CALL_TIMEOUT_S)
    speaker = replace(LOCAL_SPEAKER, person=options.owner or LOCAL)
    zone, now = zone_of(profile, speaker.person), profile.store.clock()
    turn = SourceTurn("", cwd=str(Path.cwd()), zone=zone, now=now, speaker=speaker)
    wanted = triggered(entry, turn, {}, dict.fromkeys(entry.topics, 1.0))
    if "poll" in entry.methods and not wanted:
        wanted = [Need(entry, "poll", turn)]
    wanted = wanted or triggered(entry, replace(turn, signals={"frustration": 1.0}), {}, {})
    if "alerts" in entry.methods and not entry.built_in:
        wanted.append(Need(entry, "alerts", turn))
    fetcher = Fetcher(profile.store)
    try:
        with afresh():
            outcomes = [fetcher.start(need, insist=True).outcome for need in wanted]
        wait(outcomes)
        said = [_shown(each.result().value) for each in outcomes]
        # It is mended, so the old failures of its other calls must not keep it "failing".
        for key, person, _, _ in profile.store.scan(failed := f"{entry.prefix}failure:"):
            Backoff(fetcher.cache, entry.prefix, key[len(failed) : -1], person).note()
        return "\n".join(filter(None, said))
    finally:
        fetcher.close()


def _shown(value: str | list[dict[str, str]]) -> str:
    return value if isinstance(value, str) else "\n".join(f"Alert: {a['text']}" for a in value)
