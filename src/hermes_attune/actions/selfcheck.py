"""Will markers resolve here, and through which model?"""

import time
from collections.abc import Iterator, Mapping
from concurrent.futures import wait
from typing import Any

from ..hermes.model import TRUST_BLOCK, Choice, choose, main_provider, overrides, uses_oauth
from ..markers.parser import Marker
from ..markers.resolvers import TermResolver
from ..services.profile import Profile
from ..services.threads import spawn
from ..settings import markers as limits
from ..settings.file import dig, read_config
from ..text.files import UnreadableFile
from ..text.safe import describe_error
from .checks import Check

PROBE = Marker("ask", "the nginx thing for websockets", "set up ___ on my server")


def doctor_checks(profile: Profile) -> list[Check]:
    """The stages that need no model call."""
    try:
        config = read_config(profile.home / "config.yaml")
    except UnreadableFile:
        return []  # doctor reports that itself
    if not profile.settings().markers.enabled:
        return [Check("markers", "off", "markers.enabled is false")]
    checks = [*_rival(config), *_overrides(profile, config), *_timeout(profile)]
    if profile.host.model is None:
        summary = Check("markers", "off", "Hermes is not installed in this environment")
    else:
        summary = Check("markers", "ok", f"resolved by {choose(profile.host)}")
    warnings = (check for check in checks if check.status == "warn")
    return [summary, *(Check("markers", "warn", check.detail) for check in warnings)]


def stages(profile: Profile) -> Iterator[Check]:
    """Lazily, since the first failure ends the run."""
    try:
        config = read_config(profile.home / "config.yaml")
    except UnreadableFile as error:
        yield Check("settings", "fail", str(error))
        return
    yield from _settings(profile, config)
    yield from _rival(config)
    yield from _overrides(profile, config)
    yield from _timeout(profile)
    if profile.host.model is None:
        yield Check("host", "fail", "Hermes is not installed here; run `hermes attune selfcheck`")
        return
    choice = choose(profile.host)
    yield Check("model", "ok", str(choice))
    yield _probe(profile, choice)


def _settings(profile: Profile, config: Mapping[str, Any]) -> Iterator[Check]:
    settings = profile.settings()
    for problem in settings.problems:
        if problem.key.startswith("markers"):
            yield Check("settings", "warn", str(problem))
    if not _is_enabled(config, "attune"):
        yield Check("settings", "fail", "the plugin is off; run `hermes plugins enable attune`")
    elif not settings.markers.enabled:
        fix = "run `hermes attune set markers.enabled true`"
        yield Check("settings", "fail", f"markers are off; {fix}")
    else:
        yield Check("settings", "ok", "markers are on")


def _rival(config: Mapping[str, Any]) -> Iterator[Check]:
    if _is_enabled(config, "subprompt"):
        yield Check(
            "plugins",
            "warn",
            "SubPrompt is enabled too, so each marker is resolved and paid for twice; "
            "run `hermes plugins disable subprompt`",
        )


def _is_enabled(config: Mapping[str, Any], plugin: str) -> bool:
    def listed(key: str) -> bool:
        names = dig(config, "plugins", key)
        return isinstance(names, list) and any(
            str(name).lower().rpartition("/")[2] in (plugin, f"hermes-{plugin}") for name in names
        )

    return listed("enabled") and not listed("disabled")


def _overrides(profile: Profile, config: Mapping[str, Any]) -> Iterator[Check]:
    if not (found := overrides(profile.host)):
        yield Check("overrides", "ok", "none set")
    winner = None
    for override in found:
        if winner:
            yield Check("overrides", "ok", f"{override} is unused: {winner.origin} comes first")
        elif override.refusals:
            yield Check("overrides", "warn", _explain_refusal(override, config))
        else:
            winner = override
            yield Check("overrides", "ok", str(override))


def _explain_refusal(override: Choice, config: Mapping[str, Any]) -> str:
    from ..text import yaml

    old = dig(config, "plugins", "entries", "subprompt", "llm")
    block = dict(old) if isinstance(old, Mapping) else {}
    for kind, name in (("provider", override.provider), ("model", override.model)):
        if name:
            block |= {f"allow_{kind}_override": True, f"allowed_{kind}s": [name]}
    for key in reversed(TRUST_BLOCK):
        block = {key: block}
    advice = (
        "Move SubPrompt's trust block, so that config.yaml has" if old else "Add to config.yaml"
    )
    return (
        f"{override} will not be honoured: in {'.'.join(TRUST_BLOCK)}, "
        f"{' and '.join(override.refusals)}. {advice}:\n\n" + yaml.dump(block)
    )


def _timeout(profile: Profile) -> Iterator[Check]:
    written = profile.host.secret(limits.TIMEOUT_VARIABLE)
    asked, used = limits.parse_seconds(written), _seconds(profile)
    detail = f"{used:g} s for all the markers of a message"
    variable = f"{limits.TIMEOUT_VARIABLE}={written}"
    if not written:
        yield Check("deadline", "ok", detail)
    elif profile.settings().markers.timeout_s != limits.DEFAULT_TIMEOUT_S:
        yield Check("deadline", "ok", f"{detail}; markers.timeout_s comes before {variable}")
    elif asked is None:
        yield Check("deadline", "warn", f"{detail}; {variable} is not a positive number")
    elif asked > used:
        reason = "newer Hermes abandons a hook after 30 s"
        yield Check("deadline", "warn", f"{detail}; {variable} is cut short, as {reason}")
    else:
        yield Check("deadline", "ok", f"{detail}, from {variable}")


def _seconds(profile: Profile) -> float:
    return limits.effective_timeout(profile.settings().markers, profile.host.secret)


def _probe(profile: Profile, choice: Choice) -> Check:
    provider = choice.provider or main_provider()
    if uses_oauth(provider):
        return Check(
            "probe",
            "off",
            f"skipped: {provider} signs in with OAuth, and a separate process may not hold the "
            f"running agent's token. Send {{{{{PROBE.query}}}}} in a chat to confirm",
        )
    model, timeout, started = profile.host.model, _seconds(profile), time.monotonic()
    call = spawn(
        lambda: TermResolver(model).resolve(PROBE, timeout).found if model else (), "selfcheck"
    )
    if not wait([call], timeout).done:
        fix = "choose a faster model, or raise markers.timeout_s"
        return Check("probe", "fail", f"no answer in {timeout:g} s; {fix}")
    if error := call.exception():
        return Check("probe", "fail", describe_error(error))
    if not call.result():
        return Check("probe", "fail", f'the model found no term for "{PROBE.query}"; try another')
    terms, elapsed = " or ".join(call.result()), time.monotonic() - started
    return Check("probe", "ok", f'read "{PROBE.query}" as {terms} in {elapsed:.2f} s')
