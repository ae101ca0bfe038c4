"""The `signals` section."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from ..text.safe import quote_safe
from .fields import (
    Invalid,
    Place,
    boolean,
    list_of,
    mapping_of,
    normal_key,
    section,
    setting,
    text,
)
from .patterns import pattern

MAX_NUDGE_CHARS = 400
_patterns = list_of(pattern, commas=False)


def _nudge(value: object, place: Place) -> str:
    written = text(value, place)
    if len(written) > MAX_NUDGE_CHARS:
        raise Invalid(f"keep a nudge within {MAX_NUDGE_CHARS} characters")
    return quote_safe(written, MAX_NUDGE_CHARS)


@dataclass(frozen=True)
class CustomState:
    patterns: tuple[re.Pattern[str], ...] = setting((), _patterns)
    nudge: str = setting("", _nudge)


def _name(value: object, place: Place) -> str:
    return normal_key(text(value, place))


@dataclass(frozen=True)
class SignalSettings:
    enabled: bool = setting(True, boolean)
    disabled: tuple[str, ...] = setting((), list_of(_name))
    custom: Mapping[str, CustomState] = setting({}, mapping_of(section(CustomState)))
    topics: Mapping[str, tuple[re.Pattern[str], ...]] = setting({}, mapping_of(_patterns))
