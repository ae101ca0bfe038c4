"""`/attune …`: the table of actions, and those that are too small for a file of their own."""

import shlex
from collections.abc import Callable
from typing import NamedTuple

from ..core.speaker import Speaker
from ..proactive.snooze import snooze
from ..services.profile import Profile
from ..settings.editing import SettingRefused
from ..settings.fields import suggest
from ..signals import feedback
from ..store import StoreError
from ..store.mutes import is_muted, set_muted
from ..text.files import UnreadableFile
from ..text.safe import quote_safe
from .alerts import alerts, brief, language
from .forget import erase
from .rules import USAGE, slash_rules
from .settings import set_from_chat
from .sources import calendar, sources, weather
from .timezone import timezone
from .why import describe_last_turn
from .wrong import wrong


class Action(NamedTuple):
    run: Callable[[Profile, Speaker, str], str]
    """It is given what follows the action's name, and may raise StoreError."""
    arguments: str
    """As `help` shows them. Empty if it takes none."""
    help: str
    for_owner: bool = False
    """Only for an owner in a one-to-one chat. The others act on the sender's own data."""


def answer(profile: Profile, speaker: Speaker, arguments: str) -> str:
    name, _, rest = " ".join(arguments.split()).partition(" ")
    name = name.lower() or "status"
    if (action := ACTIONS.get(name)) is None:
        return f'attune does not know "{quote_safe(name, 40)}"; {suggest(name, ACTIONS)}'
    if rest and not action.arguments:
        return f"Nothing was done: /attune {name} takes nothing after it. See /attune help."
    if action.for_owner and not speaker.private:
        return f"Only an owner can do that, in a one-to-one chat. {_standing(speaker, profile)}"
    try:
        return action.run(profile, speaker, rest)
    except (SettingRefused, UnreadableFile) as error:
        return f"Nothing was changed: {error}"
    except OSError as error:  # such as a config.yaml that is mounted read-only
        return f"attune could not do that: {error.strerror}. See `hermes attune doctor`."
    except StoreError as error:
        cause = f" ({error})" if speaker.private else ""
        return f"Nothing was changed: attune's store cannot be written{cause}. Try again shortly."


def mute(profile: Profile, speaker: Speaker, _: str) -> str:
    set_muted(profile.store, speaker.person, speaker.chat, True)
    return (
        "Muted: attune adds nothing to your messages here until you unmute it. "
        "Your rules are not noticed, sent or checked here meanwhile."
    )


def unmute(profile: Profile, speaker: Speaker, _: str) -> str:
    set_muted(profile.store, speaker.person, speaker.chat, False)
    return "Unmuted."


def _help(profile: Profile, speaker: Speaker, _: str) -> str:
    def listed(for_owner: bool) -> list[str]:
        return [
            f"/attune {name} {action.arguments}".rstrip() + f" - {action.help}"
            for name, action in ACTIONS.items()
            if action.for_owner == for_owner
        ]

    return "\n".join([*listed(False), "", "For an owner, in a one-to-one chat:", *listed(True)])


def _status(profile: Profile, speaker: Speaker, _: str) -> str:
    settings = profile.settings()
    state = "muted" if is_muted(profile.store, speaker) else "on"
    lines = [f"attune is {state} for you here.", _standing(speaker, profile)]
    if speaker.owner and not speaker.direct:
        lines.append("Private sources are not used in this chat.")
    switches = {
        "signals": settings.signals.enabled,
        "rules": settings.rules.enabled,
        "markers": settings.markers.enabled,
        "proactive": settings.proactive.enabled,
        "brief": bool(settings.proactive.brief),
    }
    features = [f"{name} {'on' if enabled else 'off'}" for name, enabled in switches.items()]
    lines.append(f"Features: {', '.join(features)}, routing {settings.routing.mode}.")
    if settings.problems and speaker.private:
        lines += [f"Wrong setting: {problem}" for problem in settings.problems]
    return "\n".join([*lines, "/attune help lists what you can do from here."])


def _standing(speaker: Speaker, profile: Profile) -> str:
    if speaker.owner:
        return f"You are {speaker.person}, an owner."
    # `--add` leaves the other owners in place without showing them to this person.
    home = profile.host.home
    flag = f" -p {home.name}" if home and home.parent.name == "profiles" else ""
    return (
        f"You are {speaker.person}, not an owner. To become one, run this where Hermes is "
        f"installed: `hermes{flag} attune set owners {shlex.quote(speaker.person)} --add`"
    )


def _why(profile: Profile, speaker: Speaker, _: str) -> str:
    return describe_last_turn(profile, speaker)


def _forget(profile: Profile, speaker: Speaker, _: str) -> str:
    feedback.clear(profile.store, speaker)
    chats = [speaker.chat, ""] if speaker.direct else [speaker.chat]
    return erase(profile, speaker.person, chats)


ACTIONS = {
    "status": Action(_status, "", "what is on, and who you are"),
    "help": Action(_help, "", "this list"),
    "why": Action(_why, "", "what was added to your last message, and why"),
    "rules": Action(slash_rules, USAGE, "list or change your standing instructions"),
    "wrong": Action(wrong, "[STATE|WHAT YOU MEANT]", "correct a nudge or a {{marker}}"),
    "mute": Action(mute, "", "add nothing to your messages here"),
    "unmute": Action(unmute, "", "undo mute"),
    "forget": Action(_forget, "", "erase your rules and what is stored about you here"),
    "timezone": Action(timezone, "[TOWN]", "set your time zone, by town, country or name"),
    "snooze": Action(snooze, "[2h|off]", "pause offers, alerts and the brief"),
    "calendar": Action(calendar, "URL|off", "read your calendar from its iCal address", True),
    "weather": Action(weather, "PLACE|off", "know the forecast for your town", True),
    "brief": Action(brief, "07:30|off", "get the day's events and weather, here", True),
    "alerts": Action(alerts, "on|off", "be told here before an event starts", True),
    "language": Action(language, "[NAME]", "choose the language of alerts and the brief", True),
    "sources": Action(sources, "", "what is connected, and whether it works", True),
    "set": Action(set_from_chat, "KEY VALUE", "change a setting; alone, it lists them", True),
}
