"""The options that every context source has."""

from dataclasses import dataclass

from .fields import boolean, person, setting


@dataclass(frozen=True)
class SourceOptions:
    enabled: bool = setting(False, boolean)
    owner: str = setting("", person)
    """The one owner whom a private source serves. Empty means every owner."""
