"""`sources`: how each context source is doing, or what one says now."""

import argparse
from collections.abc import Iterator

from ..actions.checks import Check
from ..core.errors import SourceError
from ..core.labels import STATES
from ..core.speaker import LOCAL
from ..services.profile import Profile
from ..settings import Settings
from ..settings.fields import normal_key, suggest
from ..settings.sources import STEP_SOURCES, CalendarOptions, CustomOptions, SourceOptions
from ..signals.detector import TOPICS
from ..sources.calendar import extra
from ..sources.runtime.registry import load_one
from ..sources.status import Status, statuses
from ..text.phrases import span
from ..text.safe import quote_safe
from .errors import CommandError

LOADING_WAIT_S = 10.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--try", dest="name", metavar="NAME", help="call this source now")


def run(args: argparse.Namespace, profile: Profile) -> int:
    for problem in profile.settings().problems:
        if problem.key.startswith(("context_sources", "config.yaml")):
            print(f"Wrong setting: {problem}")
    if args.name is None:
        print("\n".join(_listing(profile)))
        return 0
    name, known = normal_key(args.name), profile.settings().context_sources.by_name()
    if name not in known:
        raise CommandError(f"no source {args.name!r}; {suggest(name, known)}")
    worked, said = attempt(profile, name)
    if not worked:
        raise CommandError(said)
    print(said)
    if not known[name].enabled and not isinstance(known[name], CustomOptions):
        print(f"It is off. To turn it on: hermes attune set context_sources.{name} true")
    return 0


def attempt(profile: Profile, name: str) -> tuple[bool, str]:
    """Whether a call worked, and what to tell the user."""
    from ..engine.trial import try_source

    try:
        return True, try_source(profile, name) or f"{name} works, and has nothing to say now."
    except SourceError as error:
        return False, f"{name} failed: {error}"


def doctor_checks(profile: Profile) -> list[Check]:
    """Loads each source that is on, and calls none."""
    settings = profile.settings()
    options = settings.context_sources.by_name()
    checks = [
        _check(profile, status, options[status.name])
        for status in statuses(profile)
        if status.state != "off"
    ]
    for name, each in options.items():
        if each.enabled:
            checks += [Check(f"source {name}", "warn", fix) for fix in _doubts(each, settings)]
    return checks or [Check("sources", "off", "none is on; `hermes attune setup` chooses them")]


def _listing(profile: Profile) -> Iterator[str]:
    options, found = profile.settings().context_sources.by_name(), statuses(profile)
    width = max(len(status.name) for status in found)
    for status in found:
        on = status.state != "off"
        broken = _loading_error(profile, status.name, options[status.name]) if on else ""
        facts = [
            "" if status.age_s is None else f"answered {span(status.age_s)} ago",
            f"for {status.owner} only" if status.owner else "",
        ]
        state = "failing" if broken else status.state
        yield f"{status.name:{width}}  {state:8} {', '.join(filter(None, facts))}".rstrip()
        for label, text in (("error", broken or status.error), ("latest", status.text)):
            if text:
                yield f"{'':{width}}  {label + ':':8} {quote_safe(text, 400)}"


def _loading_error(profile: Profile, name: str, options: SourceOptions) -> str:
    if name in STEP_SOURCES:
        return ""
    try:
        load_one(name, options, profile, LOADING_WAIT_S)
    except SourceError as error:
        return str(error)
    if isinstance(options, CalendarOptions) and not extra.is_installed():
        return extra.ADVICE if options.urls or options.public_urls or options.caldav_url else ""
    return ""


def _check(profile: Profile, status: Status, options: SourceOptions) -> Check:
    stage, retry = f"source {status.name}", f"`hermes attune sources --try {status.name}`"
    if error := _loading_error(profile, status.name, options):
        return Check(stage, "fail", error)
    if status.state in ("failing", "limited"):
        return Check(stage, "warn", f"{status.error}; check again with {retry}")
    if status.state == "unused":
        return Check(stage, "ok", f"loads; {retry} calls it")
    answered = "on" if status.age_s is None else f"answered {span(status.age_s)} ago"
    return Check(stage, "ok", answered)


def _doubts(options: SourceOptions, settings: Settings) -> Iterator[str]:
    """Settings that are valid one by one, but together keep a source from ever being used."""
    if options.owner not in ("", LOCAL, *settings.owners):
        yield f"its owner {options.owner} is not among `owners`; add them there"
    known = [*STATES, *TOPICS, *settings.signals.custom, *settings.signals.topics]
    for label in (*getattr(options, "topics", ()), *getattr(options, "mapping", ())):
        if label not in known:
            yield f"{label} is no state or topic, nor in signals.topics; {suggest(label, known)}"
