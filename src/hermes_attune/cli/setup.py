"""`setup`: choose the owners, the time zone, the sources, alerts and routing."""

import argparse
import contextlib
import os
import shlex
import subprocess
import sys
import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..actions import proactive
from ..actions.alerts import language
from ..actions.settings import save, save_secret
from ..actions.timezone import describe_zone, set_zone
from ..core.speaker import LOCAL, LOCAL_SPEAKER
from ..hermes import cron
from ..hermes.allowed_users import allowed_users
from ..hermes.installing import install_command, notice_installed
from ..proactive.languages import code_of, messages_for
from ..services.profile import Profile
from ..settings.editing import SettingRefused
from ..settings.sources import SourceOptions
from ..sources.calendar import extra
from ..text.safe import without_secrets
from .prompts import InputEnded, ask, confirm
from .sources import attempt

CLEAR = "-"
_SOURCES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


class Question(NamedTuple):
    prompt: str
    option: str = ""
    secret: str = ""
    needs: str = ""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", nargs="?", choices=list(_SOURCES), metavar="SOURCE", help="set up only this one"
    )


def run(args: argparse.Namespace, profile: Profile) -> int:
    print(f"Enter keeps what is in brackets; {CLEAR} clears it. Each answer is saved at once.")
    print("What a source says is sent to your model's provider with your messages.\n")
    if not args.source:
        _until_valid(lambda: _ask_owners(profile))
        _until_valid(lambda: _ask_zone(profile))
    names = [args.source] if args.source else list(_SOURCES)
    failing = [name for name in names if not _set_up(profile, name)]
    if not args.source:
        with contextlib.suppress(InputEnded):  # answers in a pipe may end with the sources
            _until_valid(lambda: _ask_alerts(profile))
            _until_valid(lambda: _ask_routing(profile))
    chosen = profile.settings().context_sources.by_name()
    print(f"\nOn: {', '.join(name for name in chosen if chosen[name].enabled) or 'no source'}.")
    if failing:
        print(f"Not working yet: {', '.join(failing)}.")
    print("This applies from the next message. `hermes attune sources` shows how each is doing.")
    return 0


def _until_valid(step: Callable[[], None]) -> None:
    while True:
        try:
            return step()
        except (SettingRefused, cron.CronUnavailable) as error:
            print(f"Not saved: {error}")


def _ask_owners(profile: Profile) -> None:
    print("Private sources reach you in a terminal, and owners in their one-to-one chats.")
    now = ", ".join(profile.settings().owners) or "none"
    allowed = {str(number): each for number, each in enumerate(allowed_users(profile.home), 1)}
    if allowed:
        print("Hermes already lets these in. Give the number or the id of each that is you:")
        print("\n".join(f"  {number}. {each}" for number, each in allowed.items()))
    answer = ask(f"Owners, such as telegram:123 (/attune in a chat shows yours) [{now}]")
    if answer:
        cleared = answer.lower() in (CLEAR, "none")
        people = [allowed.get(each, each) for each in answer.replace(",", " ").split()]
        save(profile, {"owners": [] if cleared else people})


def _ask_zone(profile: Profile) -> None:
    now = describe_zone(profile, LOCAL_SPEAKER)
    if not (answer := ask(f"Your time zone, town or country [{now}]")):
        return
    owners = [each for each in profile.settings().owners if each != LOCAL]
    try:
        zone = set_zone(profile, LOCAL_SPEAKER, "default" if answer == CLEAR else answer)
    except ValueError as error:
        raise SettingRefused(error) from None
    print(f"Your time zone is now {zone}.")
    if len(owners) > 1:
        print("Each owner sets their own in their chat, with /attune timezone.")


def _ask_alerts(profile: Profile) -> None:
    settings, jobs = profile.settings(), cron.jobs()
    was_on, brief = settings.proactive.enabled, settings.proactive.brief
    print()
    wanted = confirm("Send alerts (an event soon, a full disk) and offer help?", default=was_on)
    if answer := ask(f"A daily brief at, such as 07:30 [{f'{brief:%H:%M}' if brief else 'off'}]"):
        save(profile, {"proactive.brief": "off" if answer == CLEAR else answer})
    if not (wanted or profile.settings().proactive.brief):
        if was_on or jobs:
            proactive.turn_off(profile)
        return
    # On Telegram, a person's id is also that of their one-to-one chat.
    own = next((each for each in settings.owners if each.startswith("telegram:")), "")
    now = cron.target_of(jobs[0]) if jobs else own
    if target := ask(f"Where to: {proactive.TARGETS} [{now or 'nowhere yet'}]") or now:
        cron.register(profile.home, proactive.checked_target(target))
    save(profile, {"proactive.enabled": wanted})
    spoken = messages_for(profile, LOCAL)["name"]
    while answer := ask(f"In which language [{spoken}]"):
        print(language(profile, LOCAL_SPEAKER, answer))
        if code_of(answer):
            break
    for check in proactive.doctor_checks(profile):
        if check.status != "ok":
            print(f"{check.stage}: {check.detail}")


def _ask_routing(profile: Profile) -> None:
    print("\nRouting: `observe` only measures, `hint` names the likely tools in the note, and")
    print("`narrow` shortens the descriptions of the other tools, so that requests cost less.")
    if answer := ask(f"off, observe, hint or narrow [{profile.settings().routing.mode}]"):
        save(profile, {"routing.mode": answer})


def _set_up(profile: Profile, name: str) -> bool:
    """Returns False if the source is left on but failing."""
    key = f"context_sources.{name}"
    was_on = _options(profile, name).enabled
    print()
    if not confirm(f"Use {name}: {_SOURCES[name]['offer']}?", default=was_on):
        if was_on:
            save(profile, {key: False})
        return True
    while True:
        _ask_options(profile, name)
        if not _options(profile, name).enabled:
            save(profile, {key: True})
        if name == "calendar":
            _offer_calendar_extra(profile.home)
        worked, said = attempt(profile, name)
        print(said)
        if worked:
            return True
        if not confirm("Change the answers and try again?", default=False):
            break
    keep = confirm("Leave it on anyway?", default=was_on)
    if not keep:
        save(profile, {key: False})
    return not keep


def _options(profile: Profile, name: str) -> SourceOptions:
    return profile.settings().context_sources.by_name()[name]


def _ask_options(profile: Profile, name: str) -> None:
    # The owner comes first: saving any option turns the source on.
    if name != "time" and profile.settings().owners:
        _until_valid(lambda: _ask_sole_owner(profile, name))
    for question in (Question(**each) for each in _SOURCES[name].get("questions", ())):
        if not question.needs or getattr(_options(profile, name), question.needs):
            _until_valid(partial(_ask_option, profile, name, question))


def _ask_sole_owner(profile: Profile, name: str) -> None:
    owners = list(dict.fromkeys([LOCAL, *profile.settings().owners]))
    now = _options(profile, name).owner
    answer = ask(f"Whose is it: all, {', '.join(owners)} [{now or 'all'}]")
    if answer.lower() in ("all", CLEAR):
        if now:
            save(profile, {f"context_sources.{name}.owner": None})
    elif answer in owners:
        save(profile, {f"context_sources.{name}.owner": answer})
    elif answer:
        raise SettingRefused("choose one of those listed")


def _ask_option(profile: Profile, name: str, question: Question) -> None:
    value = getattr(_options(profile, name), question.option, "")
    if question.secret:
        now = "set" if value or profile.host.secret(question.secret) else "none"
    else:
        now = without_secrets(", ".join(value) if isinstance(value, tuple) else value) or "none"
    hidden = bool(question.secret)
    if question.option == "urls" and sys.stdin.isatty():  # an address is a secret; a path is not
        hidden = not confirm("Is the calendar a file on this machine?", default=False)
    answer = ask(f"{question.prompt} [{now}]", hidden=hidden)
    if not answer:
        return
    saved = None if answer == CLEAR else _absolute(answer) if question.option else answer
    # A file's path is no secret, and is easier to change where it can be read.
    if question.secret and (not question.option or saved is None or "://" in saved):
        save_secret(profile, question.secret, saved)
        saved = saved and f"${{{question.secret}}}"
    if question.option:
        # The list was not shown, so a new entry joins it rather than replacing it.
        joins = saved and question.secret and isinstance(value, tuple)
        whole = list(dict.fromkeys([*value, saved])) if joins else saved
        save(profile, {f"context_sources.{name}.{question.option}": whole})


def _absolute(answer: str) -> str:
    """Hermes will not be started from this folder. A dragged-in file arrives in quotes."""
    path = answer.strip("'\"")
    looks_like_path = path.startswith(".") or path.lower().endswith(".ics") or os.sep in path
    if looks_like_path and os.path.exists(os.path.expanduser(path)):  # noqa: PTH110, PTH111
        return str(Path(path).expanduser().resolve())
    return answer


def _offer_calendar_extra(home: Path) -> None:
    if extra.is_installed():
        return
    requirements = list(extra.REQUIREMENTS.values())
    print("Reading calendar files needs two more packages in Hermes' environment.")
    command = install_command(home, requirements)
    if command is None:
        print(f"It has neither pip nor uv. Install these there: {shlex.join(requirements)}")
    elif confirm(f"Run {shlex.join(command)}?", default=True):
        if subprocess.call(command, stdin=subprocess.DEVNULL):
            print("The install failed; its own message is above.")
        notice_installed(home)
