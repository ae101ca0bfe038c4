"""A rule, and how far it reaches."""

from dataclasses import dataclass
from typing import Literal

Scope = Literal["turn", "task", "lasting"]
SCOPES: tuple[Scope, ...] = ("turn", "task", "lasting")
"""Shortest first."""
MAX_QUOTE_CHARS = 300


@dataclass(frozen=True)
class Rule:
    quote: str
    """The person's words, as typed but for masked secrets."""
    scope: Scope = "task"
    said_at: float = 0.0
    """Unix seconds, or 0 if the history has no times."""
    id: int = 0
    """The number that the commands show. 0 for a rule that is not stored."""
    person: str = ""
    chat: str = ""
    repository: str = ""
    """The root folder that a lasting rule is confined to, if any."""
    session_id: str = ""
