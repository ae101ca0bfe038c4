"""What the features contribute to a turn, and the result of ranking it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, TypedDict

from ..text.note import wrap
from .signals import Signals

MAX_NOTE_CHARS = 9_800
"""Manuals included. Hermes moves hook text of over 10,000 characters into a file."""


class Priority(IntEnum):
    """When the budget is short, higher ones go in first."""

    HINT = 10
    BACKGROUND = 20
    OFFER = 30
    TIME = 40
    ASKED = 50
    ALERT = 60
    NUDGE = 70
    RULE = 75
    MARKER = 80


@dataclass(frozen=True)
class Item:
    """One line of the note. It is sent whole or not at all."""

    name: str
    text: str
    priority: Priority
    budgeted: bool = True
    on_sent: Callable[[], object] | None = None
    """Called if the item makes it into the note."""


class Route(TypedDict, total=False):
    category: str | None
    confidence: float
    toolsets: list[str]
    tools: list[str]


@dataclass
class Contribution:
    items: list[Item] = field(default_factory=list)
    dropped: dict[str, str] = field(default_factory=dict)
    """What was left out, by name, with the reason."""
    trace: dict[str, Any] = field(default_factory=dict)
    """JSON for the journal alone. Never message text."""
    signals: Signals | None = None
    """Later steps find these in their context."""
    route: Route | None = None
    markers: list[dict[str, str]] = field(default_factory=list)
    rules: list[dict[str, str]] = field(default_factory=list)
    receipts: list[str] = field(default_factory=list)
    """Lines for the user, not the model."""

    def add(self, other: "Contribution") -> None:
        self.items += other.items
        self.markers += other.markers
        self.rules += other.rules
        self.receipts += other.receipts
        self.dropped.update(other.dropped)
        self.trace.update(other.trace)
        self.signals = other.signals or self.signals
        self.route = other.route or self.route


@dataclass(frozen=True)
class Briefing:
    """A prepared turn. Append `note` to the user's message after a blank line."""

    note: str = ""
    signals: Mapping[str, float] = field(default_factory=dict)
    topics: Mapping[str, float] = field(default_factory=dict)
    cues: Mapping[str, list[str]] = field(default_factory=dict)
    markers: tuple[Mapping[str, str], ...] = ()
    route: Mapping[str, Any] = field(default_factory=dict)
    receipts: tuple[str, ...] = ()
    dropped: Mapping[str, str] = field(default_factory=dict)
    rules: tuple[Mapping[str, str], ...] = ()
    """Those that the message states, each with `quote` and `scope`."""
    pushback: Mapping[str, float] = field(default_factory=dict)
    evidence: Mapping[str, list[str]] = field(default_factory=dict)
    """What spoke for a state or push-back besides the person's words, which are in `cues`."""


def fit(items: Iterable[Item], budget_chars: int) -> tuple[list[Item], dict[str, str]]:
    """Choose whole items by priority. Returns them, and the others' names with the reason."""
    kept: list[Item] = []
    dropped: dict[str, str] = {}
    for item in sorted(items, key=lambda item: (not item.budgeted, -item.priority)):
        limit = min(budget_chars, MAX_NOTE_CHARS) if item.budgeted else MAX_NOTE_CHARS
        if len(wrap([each.text for each in (*kept, item)])) <= limit:
            kept.append(item)
        else:
            dropped[item.name] = f"its {len(item.text)} characters do not fit a note of {limit}"
    return kept, dropped
