"""How often a person writes in capitals: from someone who always does, they mean nothing."""

from ..services.context import TurnContext
from ..store import keys

HABIT_RATE = 0.15
_NEGLIGIBLE = 0.02


def shout_habit(context: TurnContext) -> float:
    speaker = context.speaker
    if speaker.shared:
        return 0.0
    saved = context.store.get(keys.MOOD, person=speaker.person, chat=speaker.chat)
    return float(saved["after"]["shout_habit"]) if saved else 0.0


def remember(context: TurnContext, before: float, shouted: bool) -> None:
    speaker, after = context.speaker, before + HABIT_RATE * (shouted - before)
    if speaker.shared or after < _NEGLIGIBLE:
        return
    saved, ttl = {"after": {"shout_habit": after}}, context.settings.retention_days * keys.DAY_S
    context.store.put(keys.MOOD, saved, person=speaker.person, chat=speaker.chat, ttl=ttl)
