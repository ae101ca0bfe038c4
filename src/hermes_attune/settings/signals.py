"""The `signals` section."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from ..core.labels import PUSHBACK, STATES
from ..text.safe import quote_safe
from .fields import (
    Invalid,
    KeyPath,
    boolean,
    label,
    list_of,
    mapping_of,
    normal_key,
    section,
    setting,
    suggest,
    text,
)
from .patterns import pattern

MAX_NUDGE_CHARS = 400
_patterns = list_of(pattern, commas=False)


def _nudge(value: object, place: KeyPath) -> str:
    written = text(value, place)
    if len(written) > MAX_NUDGE_CHARS:
        raise Invalid(f"keep a nudge within {MAX_NUDGE_CHARS} characters")
    return quote_safe(written, MAX_NUDGE_CHARS)


@dataclass(frozen=True)
class CustomState:
    patterns: tuple[re.Pattern[str], ...] = setting((), _patterns)
    nudge: str = setting("", _nudge)


_custom_fields = section(CustomState)


def _custom_state(value: object, place: KeyPath) -> CustomState:
    problems_before = len(place.problems)
    state = _custom_fields(value, place)
    built_in = normal_key(place.key.rpartition(".")[2]) in (*STATES, *PUSHBACK)
    complete = state.nudge and (state.patterns or built_in)
    if not complete and len(place.problems) == problems_before:
        raise Invalid("give it a `nudge`" if built_in else "give it both `patterns` and a `nudge`")
    return state


@dataclass(frozen=True)
class SignalSettings:
    enabled: bool = setting(True, boolean)
    disabled: tuple[str, ...] = setting((), list_of(label))
    custom: Mapping[str, CustomState] = setting({}, mapping_of(_custom_state))
    topics: Mapping[str, tuple[re.Pattern[str], ...]] = setting({}, mapping_of(_patterns))


def parse_signals(value: object, place: KeyPath) -> SignalSettings:
    signals = section(SignalSettings)(value, place)
    known = [*STATES, *PUSHBACK, *signals.custom, "all"]
    for name in signals.disabled:
        if name not in known:
            place.child("disabled").reject(name, f"no such state; {suggest(name, known)}")
    return signals
