"""The options of the sources that read this machine or an outside service.

An address may be written as `${NAME}`, to take it from Hermes' .env.
"""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from .fields import Invalid, KeyPath, Parser, boolean, choice, list_of, number, setting, text
from .source_options import SourceOptions

CALDAV_PASSWORD = "ATTUNE_CALDAV_PASSWORD"
GITHUB_TOKEN = "ATTUNE_GITHUB_TOKEN"
IMAP_PASSWORD = "ATTUNE_IMAP_PASSWORD"
NEUROSKILL_TOKEN = "ATTUNE_NEUROSKILL_TOKEN"
HOME_ASSISTANT_TOKEN = "ATTUNE_HASS_TOKEN"


def _address(*schemes: str, bare: str = "") -> Parser[str]:
    """A URL with one of `schemes`. A host alone gets the scheme `bare`, if there is one."""

    def parse(value: object, place: KeyPath) -> str:
        written = text(value, place)
        if not written or "${" in written:
            return written
        if bare and "://" not in written:
            written = f"{bare}://{written}"
        try:
            parts = urlsplit(written)
            usable = parts.scheme in schemes and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise Invalid(f"use an address that starts with {':// or '.join(schemes)}://")
        return written

    return parse


def _email(value: object, place: KeyPath) -> str:
    address = text(value, place).lower().removeprefix("mailto:")
    if not re.fullmatch(r"[^@\s]+@[^@\s]+", address):
        raise Invalid("use an email address")
    return address


def _place(value: object, place: KeyPath) -> str:
    parts = value if isinstance(value, list | tuple) else [value]  # `[53.8, -1.55]` in YAML
    return ", ".join(text(part, place) for part in parts)


def _entity(value: object, place: KeyPath) -> str:
    entity = text(value, place).lower()
    if not re.fullmatch(r"[a-z0-9_]+\.[a-z0-9_]+", entity):
        raise Invalid("use a Home Assistant entity id, such as sensor.sleep_score")
    return entity


_web = _address("https", "http")
_paths = list_of(text, commas=False)


@dataclass(frozen=True)
class SystemOptions(SourceOptions):
    disks: tuple[str, ...] = setting((), _paths)
    """A folder on each disk to watch. Empty means those of the home folder and Hermes' home."""
    disk_percent: float = setting(90.0, number(0, 100))
    battery_percent: float = setting(15.0, number(0, 100))


@dataclass(frozen=True)
class ActivityOptions(SourceOptions):
    repositories: tuple[str, ...] = setting((), _paths)
    """Read as well as the agent's working directory."""


@dataclass(frozen=True)
class CalendarOptions(SourceOptions):
    urls: tuple[str, ...] = setting((), _paths)
    """Feeds, files, or folders of files."""
    public_urls: tuple[str, ...] = setting((), _paths)
    """Feeds that were given in a chat, and so may not be on this machine or its network."""
    caldav_url: str = setting("", _address("https", "http", bare="https"))
    caldav_user: str = setting("", text)
    google: bool = setting(True, boolean, if_wrong=False)
    """Use Hermes' Google Workspace skill, where it is installed and signed in."""
    emails: tuple[str, ...] = setting((), list_of(_email))
    """The owner's addresses, by which a declined invitation is known."""


@dataclass(frozen=True)
class WeatherOptions(SourceOptions):
    place: str = setting("", _place)
    """A name such as `Portland, Maine`, or `latitude, longitude`."""
    units: str = setting("metric", choice("metric", "imperial"))
    private: bool = setting(True, boolean)
    """False shares it, and so the name of the place, with guests and groups."""
    forecast_url: str = setting("https://api.open-meteo.com", _web)
    geocoding_url: str = setting("https://geocoding-api.open-meteo.com", _web)


@dataclass(frozen=True)
class HealthOptions(SourceOptions):
    neuroskill_url: str = setting("", _address("http", "https", bare="http"))
    """Empty means its usual ports on this machine, unless `entities` are listed."""
    home_assistant_url: str = setting("", _web)
    """Empty means Hermes' HASS_URL."""
    entities: tuple[str, ...] = setting((), list_of(_entity))
    alerts: bool = setting(False, boolean)
    write_labels: bool = setting(False, boolean)


@dataclass(frozen=True)
class NotificationsOptions(SourceOptions):
    github: bool = setting(True, boolean, if_wrong=False)
    """Use GitHub, where there is a token."""
    github_url: str = setting("https://api.github.com", _web)
    imap_url: str = setting("", _address("imaps", "imap", bare="imaps"))
    """The server, and after a slash the mailbox if it is not INBOX."""
    imap_user: str = setting("", text)
