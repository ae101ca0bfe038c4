"""A rule, and how far it reaches."""

from dataclasses import dataclass
from pathlib import Path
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
    """Empty for a lasting rule that was made in private."""
    repository: str = ""
    """The root folder that a lasting rule is confined to, if any."""
    session_id: str = ""
    said_in: str = ""
    """Identifies the message, so that undoing it undoes the rule. Empty if a command made it."""
    ended_in: str = ""
    """`command`, or the message that replaced it or took it back. Undoing that restores it."""

    @property
    def reach(self) -> tuple[int, bool]:
        """Greater for a rule that holds in more places."""
        return SCOPES.index(self.scope), not self.repository

    @property
    def where(self) -> str:
        if self.scope != "lasting":
            return "for this conversation" if self.scope == "task" else "for this message"
        if self.chat:
            return "for this chat"
        name = Path(self.repository).name
        return f"for the repository {name}" if self.repository else "for all your private chats"
