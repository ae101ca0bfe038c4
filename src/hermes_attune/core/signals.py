"""What was detected in a message."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Signals:
    """Only what fired, with its score."""

    states: Mapping[str, float] = field(default_factory=dict)
    topics: Mapping[str, float] = field(default_factory=dict)
    pushback: Mapping[str, float] = field(default_factory=dict)
    cues: Mapping[str, list[str]] = field(default_factory=dict)
    """The words behind each, as the person spelled them."""
    evidence: Mapping[str, list[str]] = field(default_factory=dict)
    """What else spoke for each, in our words."""
