"""What the model and the person are told about rules."""

from collections.abc import Sequence
from datetime import datetime

from ..services.state import TurnState
from ..services.zones import zone_for
from ..text.note import for_this_message
from ..text.phrases import day
from ..text.safe import exact, exact_in_quotes, for_chat
from .active import ActiveRules
from .rule import MAX_QUOTE_CHARS, Rule
from .table import MAX_LASTING

HEADING = "The user's standing instructions, in their words. Anything they have said since wins:"
FULL = (
    f"↳ You have {MAX_LASTING} lasting rules, the most that are kept, so this one is not kept "
    "beyond this conversation. To make room: /attune rules"
)


def in_note(rule: Rule, state: TurnState) -> str:
    quoted = exact_in_quotes(rule.quote, MAX_QUOTE_CHARS)
    if not rule.said_at:
        return quoted
    zone = zone_for(state.profile, state.part(ActiveRules).author)
    when = datetime.fromtimestamp(rule.said_at, zone)
    return f"{quoted} ({day(when)} {when.year})"


def pointed_to(rule: Rule, state: TurnState) -> str:
    return for_this_message(f"the user may mean what they told you before: {in_note(rule, state)}")


def withdrawn(rule: Rule) -> str:
    return f"The user has withdrawn this rule: {exact_in_quotes(rule.quote, MAX_QUOTE_CHARS)}"


def for_person(rule: Rule) -> str:
    safe = exact(rule.quote, MAX_QUOTE_CHARS)
    # `for_chat` would spell out the backticks of a rule that has its own inline code.
    return f'"{safe}"' if "`" in safe and "@" not in safe else f'"{for_chat(safe)}"'


def checking(rule: Rule) -> str:
    from .checking.constraints import constraints_of

    held = list(dict.fromkeys(each.describe() for each in constraints_of(rule.quote)))
    if not held:
        return "only repeated to the model"
    return f"checked for {exact(', '.join(held[:4]))}{' and more' * (len(held) > 4)}"


def kept(rule: Rule, replaced: Sequence[Rule], command: str = "/attune rules") -> str:
    instead = f" in place of {', '.join(map(for_person, replaced))}" if replaced else ""
    undo = f"{command} drop {rule.id}" if rule.id else command
    return f"Rule kept {exact(rule.where)}: {for_person(rule)}{instead} - to undo: {undo}"


def ended(rule: Rule) -> str:
    return f"Rule ended: {for_person(rule)}"
