"""Choosing the rules to send again."""

from collections.abc import Sequence
from functools import lru_cache

from ..services.context import TurnContext
from ..services.state import TurnState
from ..text.note import wrap
from ..text.safe import exact
from . import wording
from .active import ActiveRules
from .keeping import names_nothing, shared_words
from .mid_turn import RuleReminder
from .rule import MAX_QUOTE_CHARS, Rule

_LEAST_ROOM_CHARS = 500
_as_sent = lru_cache(maxsize=512)(exact)


def missing_from(context: TurnContext, rules: Sequence[Rule]) -> list[Rule]:
    """Those whose words are in no note or message. The cheapest place is searched first."""
    transcript = context.transcript
    missing = absent("\n".join([context.typed, *transcript.notes]), rules)
    missing = missing and absent("\n".join([each.text for each in transcript]), missing)
    return missing and absent("\n".join(context.state.part(RuleReminder).added.values()), missing)


def absent(text: str, rules: Sequence[Rule]) -> list[Rule]:
    return [
        each
        for each in rules
        if not all(part in text for part in each.quote.split("…"))  # where a secret was masked
        and _as_sent(each.quote, MAX_QUOTE_CHARS) not in text
    ]


def choose(rules: Sequence[Rule], active: ActiveRules, state: TurnState) -> tuple[list[Rule], str]:
    """The most relevant that fit half the budget, and their lines. Others wait for a later turn."""
    if not rules:
        return [], ""
    budget = state.settings.budget_chars
    room = max(budget // 2, min(budget, _LEAST_ROOM_CHARS)) - len(wrap([wording.HEADING]))
    # A subagent's own task says more about what it needs than its parent's message does.
    words = state.turn.text if state.speaker.automated else active.words
    shared = shared_words(words, rules)
    lines = {}
    for rule in sorted(rules, key=lambda each: (-shared[each], each.reach, -each.said_at)):
        line = f"- {wording.in_note(rule, state)}"
        if len(line) < room:
            lines[rule], room = line, room - len(line) - 1
    return list(lines), "\n".join([wording.HEADING, *lines.values()])


def in_question(context: TurnContext, active: ActiveRules) -> Rule | None:
    """The rule that a complaint is about: one that was just broken, or named, or the only one."""
    from .checking.constraints import broken
    from .checking.effects import Effects, Place

    rules = {each.quote: each for each in active.rules if each.quote not in active.words}
    for exchange in context.transcript[-1:]:
        for call in (each for each in exchange.calls[-30:] if each.status != "held"):
            effects = Effects(call, Place(context.turn.cwd, "."))
            for quote in broken(effects, tuple(rules), exchange.typed, ""):
                return rules[quote]
    shared = shared_words(active.words, rules.values())
    best = max(reversed(shared), key=shared.__getitem__, default=None)
    only = len(active.rules) == 1 and names_nothing(active.words)
    return best if best and (shared[best] or only) else None
