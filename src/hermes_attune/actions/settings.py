"""Saving a setting that someone has typed."""

import contextlib
import os
import re
from collections.abc import Mapping

from ..core.speaker import Speaker, ids_of
from ..services.profile import Profile
from ..settings.editing import SettingRefused, set_settings
from ..settings.fields import normal_key
from ..text import yaml
from ..text.files import create_private, give_to_owner

CHAT_KEYS = (
    "budget_chars",
    "signals",
    "signals.disabled",
    "rules",
    "markers",
    "routing.mode",
    "proactive.quiet_hours",
    "proactive.daily_cap",
    "proactive.lead_minutes",
    "proactive.disabled",
    "context_sources.time",
    "context_sources.skills",
    "context_sources.recall",
    "context_sources.weather.units",
)
"""All that a chat may set. None takes a command, a path, an address, a secret or a person."""
_PLAIN_VALUE = re.compile(r"[\w ,.:–-]{1,200}")
"""No bracket, so no mapping that could hold another key, and no ${NAME}."""
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(\.\d+)?")


def save(profile: Profile, changes: Mapping[str, object]) -> None:
    """Raises SettingRefused."""
    set_settings(profile.home / "config.yaml", changes)


def save_secret(profile: Profile, variable: str, value: str | None) -> None:
    from dotenv import set_key, unset_key

    target = (profile.home / ".env").resolve()  # .env may be a link, which dotenv would replace
    create_private(target)
    if value is not None:
        set_key(target, variable, value)
    else:
        os.environ.pop(variable, None)
        if variable in target.read_text(encoding="utf-8"):
            unset_key(target, variable)
    give_to_owner(target, like=profile.home)  # dotenv has put a new file in its place


def set_from_chat(profile: Profile, speaker: Speaker, written: str) -> str:
    """`/attune set KEY VALUE`."""
    name, _, value = re.sub(r" ?= ?", " ", written, count=1).partition(" ")
    key, value = normal_key(name), value.strip("\"'“”")
    # `weather.units` will do for `context_sources.weather.units`, and `daily_cap` too.
    fitting = [each for each in CHAT_KEYS if f".{each}".endswith(f".{key}")]
    if len(fitting) != 1:
        known = ", ".join(each.removeprefix("context_sources.") for each in CHAT_KEYS)
        rest = "Any other needs `hermes attune set`, where Hermes is installed."
        return f"Nothing was changed. From a chat, /attune set KEY VALUE takes: {known}. {rest}"
    (key,) = fitting
    if not _PLAIN_VALUE.fullmatch(value):
        return f"Nothing was changed. Give {key} a word, a number, or words with commas between."
    if key.startswith("context_sources."):
        check_is_theirs(profile, speaker, key.split(".")[1])
    changes = {key: [] if value == "none" and key.endswith(".disabled") else typed(value)}
    if key.count(".") == 2:  # giving a source an option would otherwise turn it on
        source = key.split(".")[1]
        is_on = profile.settings().context_sources.by_name()[source].enabled
        changes[f"context_sources.{source}.enabled"] = is_on
    save(profile, changes)
    return f"Saved {key} = {value}."


def check_is_theirs(profile: Profile, speaker: Speaker, source: str) -> None:
    tie = profile.settings().context_sources.by_name()[source].owner
    if tie not in ("", *ids_of(speaker.person, profile.settings().owners)):
        raise SettingRefused(f"the {source} source belongs to another owner")


def typed(written: str) -> object:
    """Narrower than YAML, which would read 22:00 as a number and `a: b` as a mapping."""
    value = written.strip()
    if value.lower() in ("true", "false"):
        return value.lower() == "true"
    if number := _NUMBER.fullmatch(value):
        return float(value) if number[1] else int(value)
    if value[:1] + value[-1:] in ("[]", "{}"):
        with contextlib.suppress(*yaml.ERRORS):
            return _scalars_typed(yaml.load_as_text(value))
    return value


def _scalars_typed(value: object) -> object:
    if isinstance(value, dict):
        return {key: _scalars_typed(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_scalars_typed, value))
    return typed(value) if isinstance(value, str) and value[:1] not in "[{" else value
