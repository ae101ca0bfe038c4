"""What the rules step leaves for a turn's requests and calls."""

from ..services.state import TurnState
from .rule import Rule


class ActiveRules:
    """Reached by `state.part(ActiveRules)`. Empty if rules are off or the chat is muted."""

    def __init__(self, _: TurnState) -> None:
        self.rules: tuple[Rule, ...] = ()
        """In force for this turn, oldest first."""
        self.words = ""
        """The person's own words, inline code included. For a subagent, from its parent's turn."""
        self.reply = ""
        """The agent's last reply before those words, which a plain "yes" agrees to."""
        self.reply = ""
        """The agent's last reply, which those words may answer."""
