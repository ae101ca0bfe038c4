"""`/attune sources`, `weather` and `calendar`. Each tries what it is given before saving it."""

import re
import zlib
from dataclasses import replace

from ..core.errors import SourceError
from ..core.speaker import Speaker, ids_of
from ..services.profile import Profile
from ..settings.editing import SettingRefused
from ..settings.fields import as_switch
from ..settings.sources import BUILT_IN, CalendarOptions
from ..text.phrases import plain
from .settings import check_is_theirs, save, save_secret

MAX_FEEDS = 10
_VARIABLE = "ATTUNE_CHAT_CALENDAR_"
_PLACE = re.compile(r"[\w ,.'’°()，、−-]{2,80}")
# No `$`, brace, quote or backslash: it is kept in .env, whose readers would act on them.
_FEED = re.compile(r"(?:https?|webcals?)://[\w.~:/?#@!&()*+,;=%\[\]-]{4,2000}", re.IGNORECASE)
_WHERE_TO_FIND = (
    "Send /attune calendar and your calendar's private iCal address, which starts with https:// "
    "or webcal://. Google Calendar on the web shows it under Settings, your calendar, "
    '"Secret address in iCal format". Outlook and iCloud give one when you publish a calendar.'
)
_STATES = {"unused": "on", "ok": "on", "limited": "on, waiting out a rate limit"}


def sources(profile: Profile, speaker: Speaker, _: str) -> str:
    from ..sources.status import statuses

    lines, theirs = [], ("", *ids_of(speaker.person, profile.settings().owners))
    for status in statuses(profile):
        state = _STATES.get(status.state, status.state)
        if status.owner not in theirs:
            state = "another owner's"
        elif state == "failing" and status.name in BUILT_IN:  # a command's error may hold anything
            state += f" ({plain(status.error, 160)})"
        lines.append(f"{status.name}: {state}")
    return "\n".join([*lines, "To add one: /attune calendar, /attune weather, /attune set."])


def weather(profile: Profile, speaker: Speaker, written: str) -> str:
    from ..sources.weather.places import from_coordinates, geocoder_of, look_up

    check_is_theirs(profile, speaker, "weather")
    options = profile.settings().context_sources.weather
    if (switch := as_switch(written)) is False or (switch and options.place):
        save(profile, {"context_sources.weather": switch})
        return f"The weather is {'on' if switch else 'off'}."
    if switch or not _PLACE.fullmatch(written):
        return "Send /attune weather and your town, such as Leeds. The name goes to Open-Meteo."
    try:
        place = from_coordinates(written) or look_up(written, geocoder_of(options, profile.host))
    except SourceError as error:
        raise SettingRefused(str(error).replace("set weather.place to", "give")) from None
    _turn_on(profile, speaker, "weather", "place", written)
    return (
        f"The weather is on, for {place['name'] or written}. If that is the wrong place, add its "
        "country after a comma. For Fahrenheit: /attune set units imperial"
    )


def calendar(profile: Profile, speaker: Speaker, written: str) -> str:
    check_is_theirs(profile, speaker, "calendar")
    feeds = profile.settings().context_sources.calendar.public_urls
    if as_switch(written) is False:
        ours = [each for each in feeds if each.startswith(f"${{{_VARIABLE}")]
        key, others = "context_sources.calendar", [each for each in feeds if each not in ours]
        save(profile, {f"{key}.public_urls": others, f"{key}.enabled": False})
        for reference in ours:
            save_secret(profile, reference[2:-1], None)
        return "The calendar is off, and the addresses that were sent in a chat are erased."
    if not _FEED.fullmatch(url := written.strip("<>")):
        return _WHERE_TO_FIND
    variable = f"{_VARIABLE}{zlib.crc32(url.encode()):08X}"
    if len(listed := list(dict.fromkeys([*feeds, f"${{{variable}}}"]))) > MAX_FEEDS:
        raise SettingRefused(f"the limit is {MAX_FEEDS} feeds; /attune calendar off erases them")
    _try_feed(profile, url)
    save_secret(profile, variable, url)
    shared = _turn_on(profile, speaker, "calendar", "public_urls", listed)
    return (
        f"The calendar was read, and is on{' for every owner' if shared else ''}. Its address is a "
        "password, so delete your message. Next: /attune brief 07:30, or /attune alerts on"
    )


def _try_feed(profile: Profile, url: str) -> None:
    from ..engine.trial import try_source

    settings = profile.settings()
    alone = CalendarOptions(enabled=True, public_urls=(url,), google=False)
    trial = replace(settings, context_sources=replace(settings.context_sources, calendar=alone))
    try:
        try_source(replace(profile, settings=lambda: trial), "calendar")
    except SourceError as error:
        raise SettingRefused(str(error)) from None


def _turn_on(profile: Profile, speaker: Speaker, name: str, option: str, value: object) -> bool:
    """Among several owners, a new source is its adder's. Returns whether others will see it."""
    settings, key = profile.settings(), f"context_sources.{name}"
    options = settings.context_sources.by_name()[name]
    changes = {f"{key}.{option}": value, f"{key}.enabled": True}
    shared = len(settings.owners) > 1 and not options.owner
    if shared and not options.enabled:
        changes[f"{key}.owner"], shared = speaker.person, False
    save(profile, changes)
    return shared
