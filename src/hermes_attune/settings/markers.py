"""The `markers` section."""

from dataclasses import dataclass

from .fields import boolean, number, setting


@dataclass(frozen=True)
class MarkerSettings:
    enabled: bool = setting(True, boolean)
    timeout_s: float = setting(12.0, number(0.1, 25))
