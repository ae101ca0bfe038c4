"""The `context_sources` section. An address may be written as `${NAME}`, to take it from .env."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar
from urllib.parse import urlsplit

from .fields import (
    Invalid,
    KeyPath,
    Parser,
    boolean,
    choice,
    integer,
    label,
    list_of,
    mapping_of,
    number,
    person,
    section,
    setting,
    text,
)

CALDAV_PASSWORD = "ATTUNE_CALDAV_PASSWORD"
GITHUB_TOKEN = "ATTUNE_GITHUB_TOKEN"
IMAP_PASSWORD = "ATTUNE_IMAP_PASSWORD"
NEUROSKILL_TOKEN = "ATTUNE_NEUROSKILL_TOKEN"
HOME_ASSISTANT_TOKEN = "ATTUNE_HASS_TOKEN"
NAME = re.compile(r"\w[\w.-]{0,39}")
BUILT_IN = (
    "time", "system", "activity", "calendar", "weather",
    "health", "notifications", "skills", "recall",
)  # fmt: skip
STEP_SOURCES = {"time": "clock", "skills": "skills", "recall": "recall.step"}
"""These read the conversation, so each is a step of the engine, in the package named here."""


@dataclass(frozen=True)
class SourceOptions:
    enabled: bool = setting(False, boolean)
    owner: str = setting("", person)
    """The one owner whom a private source serves. Empty means every owner."""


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


def _name(value: object, place: KeyPath) -> str:
    name = label(value, place)
    if not NAME.fullmatch(name):
        raise Invalid("use up to 40 letters, digits and underscores")
    return name


def _command(value: object, place: KeyPath) -> tuple[str, ...]:
    if isinstance(value, list | tuple):
        # An empty argument counts, and YAML reads a bare `true` as a switch.
        return tuple(
            each if isinstance(each, str) else json.dumps(each, default=str) for each in value
        )
    parts = list_of(text, commas=False)(value, place)
    if isinstance(value, str) and parts == (value.strip(),) and len(value.split()) > 1:
        raise Invalid('use a list of arguments, such as ["git", "status"]; no shell reads it')
    return parts


def _arguments(value: object, place: KeyPath) -> Mapping[str, Any]:
    try:
        parsed = json.loads(value if isinstance(value, str) else json.dumps(value, default=str))
    except (ValueError, TypeError):
        parsed = None
    if not isinstance(parsed, dict):
        raise Invalid("use a mapping of names to values")
    return parsed


@dataclass(frozen=True)
class CustomOptions(SourceOptions):
    """An entry of `custom`: a command, an MCP call or an installed package."""

    name: str = setting("", _name)
    command: tuple[str, ...] = setting((), _command)
    mcp: str = setting("", text)
    """A server among Hermes' `mcp_servers`."""
    tool: str = setting("", text)
    resource: str = setting("", text)
    entry_point: str = setting("", text)
    arguments: Mapping[str, Any] = setting({}, _arguments)
    """For the MCP tool, or for the entry point's class."""
    # What is left unset here is up to an entry point's own attributes.
    topics: tuple[str, ...] = setting((), list_of(label))
    poll_interval: float | None = setting(None, number(0, 86_400))
    ttl: float | None = setting(None, number(0, 86_400))
    private: bool | None = setting(None, boolean)


_fields = section(CustomOptions, switch=True)


def _custom_sources(value: object, place: KeyPath) -> tuple[CustomOptions, ...]:
    names = set(BUILT_IN)

    def parse(entry: object, place: KeyPath) -> CustomOptions:
        problems_before = len(place.problems)
        options = _fields({"entry_point": entry} if isinstance(entry, str) else entry, place)
        if len(place.problems) > problems_before:
            # Running half of what was meant could run the wrong thing.
            return replace(options, enabled=False)
        if options.entry_point and not options.name:
            options = replace(options, name=_name(options.entry_point, place))
        if fix := _fault(options, names):
            # The entry itself is not shown, since its arguments may hold a token.
            place.reject(options.name, fix)
            return CustomOptions()
        names.add(options.name)
        return options

    parsed = list_of(parse)(value, place)
    return tuple(
        each for each in parsed if each.enabled or (each.name and each.name not in BUILT_IN)
    )


def _fault(options: CustomOptions, names: Collection[str]) -> str:
    if sum(map(bool, (options.command, options.mcp, options.entry_point))) != 1:
        return "give it exactly one of `command`, `mcp` and `entry_point`"
    if not options.name:
        return "give it a `name`"
    if options.name in names:
        return "another source has this name; choose a new one"
    if options.mcp and bool(options.tool) == bool(options.resource):
        return "give it either the server's `tool` or a `resource` URI"
    if not (options.entry_point or options.topics or options.poll_interval):
        return "it would never run; give it `topics` or a `poll_interval` in seconds"
    return ""


@dataclass(frozen=True)
class TimeOptions(SourceOptions):
    gap_minutes: float = setting(60.0, number(1, 10_080))
    """A silence this long is stated, with the time."""

    private: ClassVar[bool] = False


@dataclass(frozen=True)
class SkillsOptions(SourceOptions):
    mapping: Mapping[str, str] = setting({}, mapping_of(text))
    """A skill's name by state or topic. It wins over matching by description."""
    private: bool = setting(True, boolean)
    """The agent writes skills from its owner's work, so they may hold personal details."""


@dataclass(frozen=True)
class RecallOptions(SourceOptions):
    private: ClassVar[bool] = True


@dataclass(frozen=True)
class SourcesSettings:
    time: TimeOptions = setting(TimeOptions(enabled=True), section(TimeOptions, switch=True))
    system: SystemOptions = setting(SystemOptions(), section(SystemOptions, switch=True))
    activity: ActivityOptions = setting(ActivityOptions(), section(ActivityOptions, switch=True))
    calendar: CalendarOptions = setting(CalendarOptions(), section(CalendarOptions, switch=True))
    weather: WeatherOptions = setting(WeatherOptions(), section(WeatherOptions, switch=True))
    health: HealthOptions = setting(HealthOptions(), section(HealthOptions, switch=True))
    notifications: NotificationsOptions = setting(
        NotificationsOptions(), section(NotificationsOptions, switch=True)
    )
    skills: SkillsOptions = setting(SkillsOptions(), section(SkillsOptions, switch=True))
    recall: RecallOptions = setting(RecallOptions(), section(RecallOptions, switch=True))
    attempts: bool = setting(True, boolean)
    """Whether attempts that were reported as failed are listed once the request lacks them."""
    custom: tuple[CustomOptions, ...] = setting((), _custom_sources)
    asked_wait_s: float = setting(3.0, number(0, 10))
    """How long a turn waits for the sources that its message asks about."""
    unasked_wait_s: float = setting(0.3, number(0, 10))
    """How long it waits for all the others together."""
    max_fetches: int = setting(8, integer(1, 100))
    """How many calls to other programs and services one message may trigger."""

    def by_name(self) -> dict[str, SourceOptions]:
        """Every source's options, whether it is on or off."""
        built_in = {name: getattr(self, name) for name in BUILT_IN}
        return built_in | {options.name: options for options in self.custom}
