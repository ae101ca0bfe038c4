"""The entries of `context_sources.custom`: commands, MCP calls and installed packages."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from .fields import Invalid, KeyPath, boolean, list_of, normal_key, number, section, setting, text
from .source_options import SourceOptions

NAME = re.compile(r"\w[\w.-]{0,39}")


def _name(value: object, place: KeyPath) -> str:
    name = normal_key(text(value, place))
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


def _topic(value: object, place: KeyPath) -> str:
    return normal_key(text(value, place))


@dataclass(frozen=True)
class CustomOptions(SourceOptions):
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
    topics: tuple[str, ...] = setting((), list_of(_topic))
    poll_interval: float | None = setting(None, number(0, 86_400))
    ttl: float | None = setting(None, number(0, 86_400))
    private: bool | None = setting(None, boolean)


_fields = section(CustomOptions, switch=True)


def parse_custom(
    value: object, place: KeyPath, taken: Collection[str]
) -> tuple[CustomOptions, ...]:
    names = set(taken)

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
    return tuple(each for each in parsed if each.enabled or (each.name and each.name not in taken))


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
