"""Checking the settings, the host and each feature."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping

from ..core.labels import PUSHBACK
from ..core.speaker import LOCAL_SPEAKER
from ..hermes import failures
from ..rules.noticing import statements_in
from ..services.profile import Profile
from ..signals import detector, pushback
from ..store import StoreError, journal
from ..store.mutes import is_muted
from ..text.safe import describe_error
from . import host_checks, selfcheck, wire
from .checks import Check

_RECENT_TURNS = 50
_UNDELIVERED_IN_A_ROW = 3

Stage = Callable[[Profile], Iterable[Check]]


def examine(profile: Profile, features: Mapping[str, Stage], *, probe: bool) -> Iterator[Check]:
    stages: dict[str, Stage] = {
        "settings": _settings,
        "hermes": host_checks.doctor_checks,
        "store": _store,
        "signals": _signals,
        "rules": _rules,
        "markers": selfcheck.doctor_checks,
        **features,
        "recent turns": _recent_turns,
        **({"wire": wire.doctor_checks} if probe else {}),
    }
    for name, stage in stages.items():
        try:
            yield from stage(profile)
        except Exception as error:
            yield Check(name, "fail", f"the check itself broke: {describe_error(error)}")


def _settings(profile: Profile) -> list[Check]:
    problems = profile.settings().problems
    wrong = [Check("settings", "fail", str(problem)) for problem in problems]
    return wrong or [Check("settings", "ok", "all valid")]


def _store(profile: Profile) -> list[Check]:
    store = profile.store
    if store.path is None or not store.path.parent.exists():
        return [Check("store", "ok", "empty; it is made on the first turn")]
    try:
        with store.transaction(patient=True) as connection:
            verdict = connection.execute("PRAGMA quick_check(1)").fetchone()[0]
    except StoreError as error:
        return [Check("store", "fail", f"{error}; turns go on, but are not recorded")]
    if verdict != "ok":
        return [Check("store", "fail", f"{store.path} is damaged; move it away for a new one")]
    checks = [Check("store", "ok", f"{store.path}, {store.path.stat().st_size / 1e6:.1f} MB")]
    for aside in store.damaged_copies():
        checks.append(Check("store", "warn", f"a corrupt store was set aside as {aside.name}"))
    return checks


def _signals(profile: Profile) -> list[Check]:
    signals = profile.settings().signals
    if not signals.enabled or "all" in signals.disabled:
        return [Check("signals", "off", "turned off in the settings")]
    detector.read("does the detector load its weights?")
    pushback.shipped()
    kinds = {*PUSHBACK} - set(signals.disabled)
    states = {*detector.STATES, *signals.custom} - {*signals.disabled, *PUSHBACK}
    without = f"; off: {', '.join(signals.disabled)}" if signals.disabled else ""
    detail = f"{len(states)} states, {len(kinds)} kinds of push-back{without}"
    return [Check("signals", "ok", detail)]


def _rules(profile: Profile) -> list[Check]:
    rules = profile.settings().rules
    if not rules.enabled:
        return [Check("rules", "off", "turned off in the settings")]
    statements_in("use pnpm, not npm")  # which loads the patterns and the word lists
    effect = "is held" if rules.enforce == "hold" else "runs, as rules.enforce is remind"
    return [Check("rules", "ok", f"a call that breaks one {effect}")]


def _recent_turns(profile: Profile) -> list[Check]:
    checks = []
    if is_muted(profile.store, LOCAL_SPEAKER):
        checks.append(Check("recent turns", "off", "you are muted; run `hermes attune unmute`"))
    entries = journal.page(profile.store, _RECENT_TURNS)
    if failure := failures.since(profile.home, entries[0].at if entries else 0):
        checks.append(Check("recent turns", "fail", failure))
    noted = [entry for entry in entries if entry.note and entry.at < time.time() - 5]
    latest = noted[:_UNDELIVERED_IN_A_ROW]
    if len(latest) == _UNDELIVERED_IN_A_ROW and not any(entry.delivered for entry in latest):
        detail = "the last notes were not seen in any request; run `hermes attune doctor --wire`"
        checks.append(Check("recent turns", "warn", detail))
    broken = {
        name: reason
        for entry in reversed(entries)
        for name, reason in entry.details.get("dropped", {}).items()
        if reason.startswith("failed: ")
    }
    return checks + [Check("recent turns", "warn", f"{name} {why}") for name, why in broken.items()]
