"""`/attune alerts`, `brief` and `language`: what is sent unasked, and to which chat."""

from datetime import datetime

from ..core.speaker import LOCAL, Speaker
from ..hermes import cron
from ..hermes.profiles import active_home
from ..proactive.alerts import Audience, wants_quiet
from ..proactive.languages import code_of, languages, messages_for
from ..services.profile import Profile
from ..services.zones import zone_for, zone_name
from ..settings.editing import SettingRefused
from ..settings.fields import as_switch
from ..store import keys
from .proactive import audience_of
from .settings import save


def alerts(profile: Profile, speaker: Speaker, written: str) -> str:
    if written:
        if (switch := as_switch(written)) is None:
            return "Send /attune alerts on, or /attune alerts off."
        _change(profile, speaker, "enabled", switch)
    settings = profile.settings().proactive
    if not (settings.enabled and cron.jobs()):
        still = " The brief still comes; /attune brief off ends it." if settings.brief else ""
        return f"Alerts are off.{still}"
    quiet = settings.quiet_hours
    limits = f"at most {settings.daily_cap} a day (daily_cap)"
    if quiet.start != quiet.end:
        limits += f", and none from {quiet.start:%H:%M} to {quiet.end:%H:%M} (quiet_hours)"
    return (
        f"Alerts are on: {settings.lead_minutes} minutes before an event (lead_minutes) "
        f"or at its own reminder, {limits}. /attune set changes these.\n"
    ) + _particulars(profile, speaker, ("calendar",))


def brief(profile: Profile, speaker: Speaker, written: str) -> str:
    if written:
        _change(profile, speaker, "brief", written)
    if not (hour := profile.settings().proactive.brief):
        return "The brief is off. To have one each day: /attune brief 07:30"
    particulars = _particulars(profile, speaker, ("calendar", "weather"))
    return f"The brief comes each day at {hour:%H:%M}, or up to 6 minutes later.\n{particulars}"


def language(profile: Profile, speaker: Speaker, written: str) -> str:
    if written:
        if not (code := code_of(written)):
            known = ", ".join(f"{code} ({say['name']})" for code, say in languages().items())
            return f"Nothing was changed. Use one of: {known}."
        profile.store.update(keys.LANGUAGE, lambda _: code, person=speaker.person, patient=True)
    return f"Your alerts and brief are in {messages_for(profile, speaker.person)['name']}."


def note_language(profile: Profile, speaker: Speaker, tag: str) -> None:
    """Start with that of an owner's chat app. English there says little, as it is the default."""
    code, store = code_of(tag), profile.store
    if speaker.private and code != "en" and not store.get(keys.LANGUAGE, person=speaker.person):
        store.put(keys.LANGUAGE, code, person=speaker.person)


def _change(profile: Profile, speaker: Speaker, option: str, value: object) -> None:
    """One job serves the alerts and the brief, so it goes only when both are off."""
    if profile.home.resolve() != active_home().resolve():
        raise SettingRefused("this chat is routed to a profile whose scheduler does not run here")
    if speaker.person == LOCAL and not cron.jobs() and as_switch(value) is not False:
        raise SettingRefused("send this in the chat that is to get the messages")
    before = getattr(profile.settings().proactive, option)
    save(profile, {f"proactive.{option}": value})
    settings = profile.settings().proactive
    try:
        if not (settings.enabled or settings.brief):
            cron.unregister(profile.home)
        elif getattr(settings, option) and speaker.person != LOCAL:
            cron.register(profile.home, speaker.chat)
    except cron.CronUnavailable as error:
        restored = before if isinstance(before, bool) else f"{before:%H:%M}"
        save(profile, {f"proactive.{option}": restored})
        raise SettingRefused(str(error)) from None


def _particulars(profile: Profile, speaker: Speaker, needed: tuple[str, ...]) -> str:
    """What would otherwise surprise the person tomorrow."""
    target = next(map(cron.target_of, cron.jobs()), "no chat")
    zone, say = zone_for(profile, speaker), messages_for(profile, speaker.person)
    now = datetime.fromtimestamp(profile.store.clock(), zone)
    lines = [
        f"Sent to {'this chat' if target == speaker.chat else target}, in {say['name']} "
        f"(/attune language), by {zone_name(zone) or 'server'} time, where it is now "
        f"{now:%H:%M} (/attune timezone)."
    ]
    if target == speaker.chat and not audience_of(profile, target).person:
        lines.append("Send one ordinary message here first: Hermes has not seen this chat yet.")
    if wants_quiet(profile, Audience(speaker.person, target), now.timestamp()):
        lines.append("Nothing is sent for now: /attune unmute or /attune snooze off ends that.")
    sources = profile.settings().context_sources.by_name()
    missing = [name for name in needed if not sources[name].enabled]
    return "\n".join(lines + [f"There is no {name} yet: see /attune {name}." for name in missing])
