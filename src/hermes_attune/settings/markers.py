"""The `markers` section."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from .fields import boolean, number, setting

DEFAULT_TIMEOUT_S = 12.0
MIN_TIMEOUT_S = 0.1
MAX_TIMEOUT_S = 25.0
"""Newer Hermes abandons a hook after 30 seconds."""
TIMEOUT_VARIABLE = "SUBPROMPT_LLM_TIMEOUT"


@dataclass(frozen=True)
class MarkerSettings:
    enabled: bool = setting(True, boolean, if_wrong=False)
    project: bool = setting(True, boolean, if_wrong=False)
    timeout_s: float = setting(DEFAULT_TIMEOUT_S, number(MIN_TIMEOUT_S, MAX_TIMEOUT_S))


def effective_timeout(settings: MarkerSettings, variable: Callable[[str], str]) -> float:
    """SubPrompt's variable counts while `timeout_s` is at its default."""
    if settings.timeout_s != DEFAULT_TIMEOUT_S:
        return settings.timeout_s
    inherited = parse_seconds(variable(TIMEOUT_VARIABLE))
    return min(max(inherited, MIN_TIMEOUT_S), MAX_TIMEOUT_S) if inherited else DEFAULT_TIMEOUT_S


def parse_seconds(text: str) -> float | None:
    try:
        seconds = float(text)
    except ValueError:
        return None
    return seconds if 0 < seconds < math.inf else None
