"""The `context_sources` section."""

from dataclasses import dataclass

from .fields import section


@dataclass(frozen=True)
class SourcesSettings:
    pass


parse_sources = section(SourcesSettings)
