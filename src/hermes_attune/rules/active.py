"""What the rules step leaves for a turn's requests and calls."""

from ..services.state import SessionState, TurnState
from .rule import Rule


class ActiveRules:
    """Reached by `state.part(ActiveRules)`. Empty if rules are off or the chat is muted."""

    def __init__(self, state: TurnState) -> None:
        self.rules: tuple[Rule, ...] = ()
        """In force for this turn, oldest first."""
        self.words = ""
        """The person's own words, inline code included. For a subagent, from its parent's turn."""
        self.reply = ""
        """The agent's last reply, which those words may answer."""
        self.author = state.speaker
        """Whose rules they are."""
        self.shown: tuple[Rule, ...] | None = None
        """Those that the model is to see, which is all that fit. None until they are chosen."""

    def inherit(self, other: "ActiveRules") -> None:
        vars(self).update(vars(other))


class Inherited:
    """The rules for a conversation's turns that no person writes."""

    def __init__(self, _: SessionState) -> None:
        self.active: ActiveRules | None = None
        """Of the person's last turn, or of the turn that started this subagent."""
