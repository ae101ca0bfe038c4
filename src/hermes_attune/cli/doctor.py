"""`doctor`: check the settings, the host and each feature."""

import argparse
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module

from .. import __version__
from ..actions.checks import Check
from ..core.speaker import LOCAL_SPEAKER
from ..hermes import inspection
from ..services.profile import Profile
from ..signals import detector
from ..store import StoreError, journal
from ..store.mutes import is_muted
from ..text.safe import describe_error

_COMMAND_BY_STAGE = {
    "markers": "selfcheck",
    "sources": "sources",
    "routing": "report",
    "learned router": "train",
    "proactive": "proactive",
}
_RECENT_TURNS = 50
_UNDELIVERED_IN_A_ROW = 3
_ENABLE = "run `hermes plugins enable attune`"

Stage = Callable[[Profile], list[Check]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--wire",
        action="store_true",
        help="also send a probe through Hermes, with your plugins, to a loopback model",
    )


def run(args: argparse.Namespace, profile: Profile) -> int:
    stages: dict[str, Stage] = {
        "settings": _settings,
        "hermes": _hermes,
        "store": _store,
        "signals": _signals,
        **{stage: partial(_of_command, name) for stage, name in _COMMAND_BY_STAGE.items()},
        "recent turns": _recent_turns,
    }
    if args.wire:
        stages["wire"] = partial(_of_command, "wire")
    print(f"hermes-attune {__version__}, home {profile.home}")
    failed = []
    for check in _run_stages(stages, profile):
        print(f"{check.status:5} {check.stage}: {check.detail}", flush=True)
        if check.status == "fail":
            failed.append(check.stage)
    if failed:
        print(f"Failed: {', '.join(dict.fromkeys(failed))}", file=sys.stderr)
    return 1 if failed else 0


def _run_stages(stages: dict[str, Stage], profile: Profile) -> Iterator[Check]:
    for name, stage in stages.items():
        try:
            yield from stage(profile)
        except Exception as error:
            yield Check(name, "fail", f"the check itself broke: {describe_error(error)}")


def _of_command(name: str, profile: Profile) -> list[Check]:
    stage: Stage = import_module(f".{name}", __package__).doctor_checks
    return stage(profile)


def _settings(profile: Profile) -> list[Check]:
    problems = profile.settings().problems
    wrong = [Check("settings", "fail", str(problem)) for problem in problems]
    return wrong or [Check("settings", "ok", "all valid")]


def _hermes(profile: Profile) -> list[Check]:
    if not inspection.is_installed():
        detail = "not in this Python environment; run `hermes attune doctor` to check the plugin"
        return [Check("hermes", "warn", detail)]
    version = inspection.version()
    if inspection.is_too_old(version):
        detail = f"{version} breaks the prompt cache after each note; update to 0.19.0 or later"
        return [Check("hermes", "fail", detail)]
    host = Check("hermes", "ok", f"version {version or 'unknown'}")
    entry = inspection.our_entry()
    if entry is None:
        return [host, Check("plugin", "fail", "Hermes does not find it; see Install in the README")]
    if not entry.get("enabled"):
        cause = entry.get("error") or "not enabled"
        return [host, Check("plugin", "fail", f"not loaded ({cause}); {_ENABLE}")]
    gaps = [
        Check("plugin", "fail", f"this Hermes has no {point}; inactive: {features}")
        for point, features in inspection.missing_extension_points().items()
    ]
    return [host, *(gaps or [Check("plugin", "ok", f"loaded ({entry.get('source')})")])]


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
    for aside in sorted(store.path.parent.glob("*.corrupt-*[0-9]")):
        checks.append(Check("store", "warn", f"a corrupt store was set aside as {aside.name}"))
    return checks


def _signals(profile: Profile) -> list[Check]:
    signals = profile.settings().signals
    if not signals.enabled or "all" in signals.disabled:
        return [Check("signals", "off", "turned off in the settings")]
    detector.read("does the detector load its weights?")
    states = {*detector.STATES, *signals.custom} - set(signals.disabled)
    without = f"; off: {', '.join(signals.disabled)}" if signals.disabled else ""
    return [Check("signals", "ok", f"{len(states)} states{without}")]


def _recent_turns(profile: Profile) -> list[Check]:
    checks = []
    if is_muted(profile.store, LOCAL_SPEAKER):
        checks.append(Check("recent turns", "off", "you are muted; run `hermes attune unmute`"))
    entries = journal.page(profile.store, _RECENT_TURNS)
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
