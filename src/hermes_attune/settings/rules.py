"""The `rules` section."""

from dataclasses import dataclass

from .fields import boolean, choice, setting


@dataclass(frozen=True)
class RuleSettings:
    enabled: bool = setting(True, boolean)
    enforce: str = setting("hold", choice("hold", "remind"))
