"""`/attune …`: each action is on the sender's own data."""

from collections.abc import Callable

from ..core.labels import STATES
from ..core.speaker import Speaker
from ..services.profile import Profile
from ..services.zones import set_zone, zone_name, zone_of
from ..settings.fields import normal_key, suggest
from ..signals import feedback
from ..store import StoreError
from ..store.mutes import is_muted, set_muted
from ..text.safe import quote_safe
from .forget import erase
from .why import describe_last_turn

_USAGE = "/attune why | wrong [STATE] | mute | unmute | forget | timezone [ZONE] | snooze 2h"


def answer(profile: Profile, speaker: Speaker, arguments: str) -> str:
    name, _, rest = " ".join(arguments.split()).partition(" ")
    action = _ACTIONS.get(name.lower() or "status")
    if action is None or (rest and action not in (_wrong, _timezone, _snooze)):
        return f'attune does not know "{quote_safe(arguments, 40)}". Use: {_USAGE}'
    try:
        return action(profile, speaker, rest)
    except StoreError as error:
        cause = f" ({error})" if speaker.private else ""
        return f"Nothing was changed: attune's store cannot be written{cause}. Try again shortly."


def mute(profile: Profile, speaker: Speaker, _: str) -> str:
    set_muted(profile.store, speaker.person, speaker.chat, True)
    return "Muted: attune adds nothing to your messages here until you unmute it."


def unmute(profile: Profile, speaker: Speaker, _: str) -> str:
    set_muted(profile.store, speaker.person, speaker.chat, False)
    return "Unmuted."


def _status(profile: Profile, speaker: Speaker, _: str) -> str:
    settings = profile.settings()
    state = "muted" if is_muted(profile.store, speaker) else "on"
    lines = [
        f"attune is {state} for you here.",
        f"You are {speaker.person}, {'an owner' if speaker.owner else 'not an owner'}.",
    ]
    if speaker.owner and not speaker.direct:
        lines.append("Private sources are not used in this chat.")
    switches = {
        "signals": settings.signals.enabled,
        "markers": settings.markers.enabled,
        "proactive": settings.proactive.enabled,
    }
    features = [f"{name} {'on' if enabled else 'off'}" for name, enabled in switches.items()]
    lines.append(f"Features: {', '.join(features)}, routing {settings.routing.mode}.")
    if settings.problems and speaker.private:
        lines += [f"Wrong setting: {problem}" for problem in settings.problems]
    return "\n".join([*lines, _USAGE])


def _why(profile: Profile, speaker: Speaker, _: str) -> str:
    return describe_last_turn(profile, speaker)


def _forget(profile: Profile, speaker: Speaker, _: str) -> str:
    feedback.clear(profile.store, speaker)
    chats = [speaker.chat, ""] if speaker.direct else [speaker.chat]
    return erase(profile, speaker.person, chats)


def _wrong(profile: Profile, speaker: Speaker, written: str) -> str:
    known = [*STATES, *profile.settings().signals.custom]
    state = normal_key(written)
    if state and state not in known:
        return f'There is no state "{quote_safe(written, 40)}"; {suggest(state, known)}'
    states = [state] if state else feedback.last_nudged(profile.store, speaker)
    if not states:
        return "No recent message of yours got a nudge here. Name a state: /attune wrong urgency"
    learnable = [each for each in states if each in STATES]
    if not learnable:
        return "That nudge comes from a pattern in signals.custom; change the pattern there."
    feedback.mark_wrong(profile.store, speaker, learnable)
    what = " and ".join(learnable) if speaker.direct else "that nudge"
    return (
        f"Noted: {what} will need stronger evidence in your messages. /attune forget undoes this."
    )


def _timezone(profile: Profile, speaker: Speaker, written: str) -> str:
    if not written:
        zone = zone_name(zone_of(profile, speaker.person)) or "this machine's"
        return f"Your time zone is {zone}. To change it: /attune timezone Europe/Lisbon"
    try:
        return f"Your time zone is now {set_zone(profile, speaker.person, written)}."
    except ValueError as error:
        return f'"{quote_safe(written, 40)}": {error}'


def _snooze(profile: Profile, speaker: Speaker, written: str) -> str:
    from ..proactive.snooze import snooze

    return snooze(profile, speaker, written)


_ACTIONS: dict[str, Callable[[Profile, Speaker, str], str]] = {
    "status": _status,
    "help": _status,
    "why": _why,
    "wrong": _wrong,
    "mute": mute,
    "unmute": unmute,
    "forget": _forget,
    "timezone": _timezone,
    "snooze": _snooze,
}
