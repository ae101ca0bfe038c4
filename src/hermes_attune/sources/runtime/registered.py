"""A source whose shape has been checked, with every optional attribute filled in."""

import inspect
import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...core.speaker import Speaker
from ...settings.fields import normal_key
from ...settings.sources import CustomOptions, SourceOptions
from ..protocol import BuiltInSource

DEFAULT_TTL_S = 60.0
_METHODS = ("poll", "on_signals", "fetch", "alerts")
_NAME = re.compile(r"\w[\w .:/-]{0,59}")


@dataclass(frozen=True, eq=False)
class Registered:
    source: Any
    name: str
    prefix: str
    """Of its cache keys."""
    methods: Mapping[str, Sequence[str]]
    """Each with those of `directory` and `zone` that it takes."""
    topics: frozenset[str]
    poll_interval: float
    ttl: float
    private: bool
    owner: str
    traits: BuiltInSource
    """Where the attributes that only built-in sources have are read."""
    by_message: bool
    """Its `fetch` may read the message, so an answer is reused for the same message only."""
    identity: str
    """Sources with the same one make the same call, so a turn makes it once."""

    @property
    def built_in(self) -> bool:
        return self.traits is self.source

    def serves(self, speaker: Speaker) -> bool:
        return may_see(speaker, self)


def may_see(speaker: Speaker, source: Registered | SourceOptions) -> bool:
    private = getattr(source, "private", True) is not False
    return (speaker.private or not private) and source.owner in ("", speaker.person)


def key_prefix(name: str, options: SourceOptions | None) -> str:
    """Changed options give a new prefix, so that what the old ones fetched is never served."""
    return f"source:{name}:{digest(repr(options))}:"


def digest(text: str) -> str:
    data = text.encode("utf-8", "replace")
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"


def register(source: object, options: SourceOptions | None = None) -> Registered:
    """Raises ValueError, naming the source and the fix."""
    if isinstance(source, type):
        raise ValueError(f"source {source.__name__}: pass an instance, not the class")
    custom = options if isinstance(options, CustomOptions) else CustomOptions()
    name = custom.name or getattr(source, "name", None)
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise ValueError(
            f"source {type(source).__name__}: give it a `name` of up to 60 letters and digits"
        )
    methods = {
        method: _takes(source, method)
        for method in _METHODS
        if callable(getattr(source, method, None))
    }
    if not methods:
        raise ValueError(f"source {name}: give it at least one of {', '.join(_METHODS)}")
    interval = _seconds(source, name, "poll_interval", custom.poll_interval)
    ttl = _seconds(source, name, "ttl", custom.ttl)
    private = getattr(source, "private", True) if custom.private is None else custom.private
    call = (custom.command, custom.mcp, custom.tool, custom.resource, custom.arguments)
    return Registered(
        source=source,
        name=name,
        prefix=key_prefix(name, options),
        methods=methods,
        topics=frozenset(custom.topics) or _topics(source, name),
        poll_interval=interval or 0.0,
        ttl=min(interval or DEFAULT_TTL_S, DEFAULT_TTL_S) if ttl is None else ttl,
        private=private is not False,
        owner=options.owner if options else "",
        traits=source if isinstance(source, BuiltInSource) else _OUTSIDE,
        by_message=ttl is None,
        identity=repr(call) if custom.command or custom.mcp else "",
    )


class _Outside(BuiltInSource):
    remote = True  # it may be, for all we know


_OUTSIDE = _Outside()


def _takes(source: object, method: str) -> list[str]:
    built_in = isinstance(source, BuiltInSource)
    parameters = inspect.signature(getattr(source, method)).parameters if built_in else ()
    return [name for name in ("directory", "zone") if name in parameters]


def _seconds(source: object, name: str, attribute: str, chosen: float | None) -> float | None:
    value = getattr(source, attribute, None) if chosen is None else chosen
    if value is not None and not (isinstance(value, int | float) and value >= 0):
        raise ValueError(f"source {name}: `{attribute}` must be a number of seconds, 0 or more")
    return None if value is None else float(value)


def _topics(source: object, name: str) -> frozenset[str]:
    topics = getattr(source, "topics", None) or ()
    try:
        return frozenset(map(normal_key, [topics] if isinstance(topics, str) else topics))
    except TypeError:
        raise ValueError(f"source {name}: `topics` must be a list of names") from None
