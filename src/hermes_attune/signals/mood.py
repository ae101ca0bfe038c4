"""What carries over from one message to the next, and how it fades."""

import zlib
from dataclasses import asdict, dataclass

from ..services.context import TurnContext
from ..store import keys

FADE_PER_TURN = 0.7
HALF_LIFE_S = 30 * 60
PERSISTING = 0.4
"""Reached by frustration one or two messages ago, within about 25 or 9 minutes."""
HABIT_RATE = 0.15
_NEGLIGIBLE = 0.02


@dataclass(frozen=True)
class Mood:
    """A person's recent frustration in one conversation, and how often they write in capitals."""

    heat: float = 0.0
    shout_habit: float = 0.0

    @property
    def persisting(self) -> bool:
        return self.heat >= PERSISTING

    def after(self, states: dict[str, float], shouted: bool) -> "Mood":
        heat = self.heat + 1 if "frustration" in states else self.heat
        return Mood(
            heat=0.0 if "celebration" in states and "frustration" not in states else heat,
            shout_habit=self.shout_habit + HABIT_RATE * (shouted - self.shout_habit),
        )


def recall(context: TurnContext) -> Mood:
    """The mood that this message arrives into."""
    speaker = context.speaker
    saved = (
        None
        if speaker.shared
        else context.store.get(keys.MOOD, person=speaker.person, chat=speaker.chat)
    )
    if not saved:
        return Mood()
    retried = _replaces(context, *saved["message"])
    mood = keys.load(Mood, saved["before" if retried else "after"])
    if saved["session"] != context.turn.session_id:
        return Mood(shout_habit=mood.shout_habit)
    fading = 0.5 ** (max(0.0, context.turn.now - saved["at"]) / HALF_LIFE_S)
    return Mood(mood.heat * fading * (1 if retried else FADE_PER_TURN), mood.shout_habit)


def remember(context: TurnContext, before: Mood, after: Mood) -> None:
    speaker = context.speaker
    if speaker.shared or max(before.heat, after.heat, after.shout_habit) < _NEGLIGIBLE:
        return
    saved = {
        "before": asdict(before),
        "after": asdict(after),
        "message": _identity(context),
        "session": context.turn.session_id,
        "at": context.turn.now,
    }
    ttl = context.settings.retention_days * 86_400
    context.store.put(keys.MOOD, saved, person=speaker.person, chat=speaker.chat, ttl=ttl)


def _replaces(context: TurnContext, depth: int, checksum: int) -> bool:
    """Whether this message takes the place of the last one, which so does not count as said."""
    own_depth, own_checksum = _identity(context)
    # A caller that gives no turn id may give no history either, so only the words can tell.
    return own_depth == depth and (own_checksum == checksum or bool(context.turn.turn_id))


def _identity(context: TurnContext) -> list[int]:
    return [context.transcript.answered_turns, zlib.crc32(context.typed.encode())]
