"""The options that every context source has."""

from dataclasses import dataclass

from .fields import boolean, person, setting


@dataclass(frozen=True)
class SourceOptions:
    enabled: bool = setting(False, boolean)
    owner: str = setting("", person)
    """The one owner whom a private source serves. Empty means every owner."""


@dataclass(frozen=True)
class Question:
    """What `setup` asks for one of a source's options."""

    prompt: str
    option: str = ""
    """The option that takes the answer."""
    secret: str = ""
    """The .env variable that takes the answer. With `option` too, that is set to `${NAME}`."""
