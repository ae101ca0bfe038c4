"""What a person has been offered and how they took it, which decides when to offer again."""

import hashlib
from dataclasses import asdict, dataclass, field

from ..core.speaker import Speaker
from ..store import Store, keys
from .offers import Offer
from .replies import Outcome

HOUR_S = 3_600
COOLDOWNS_S = {
    "meeting": HOUR_S // 2,
    "stuck": HOUR_S,
    "ci": HOUR_S,
    "disk": 6 * HOUR_S,
    "review": 4 * HOUR_S,
}
LONGEST_COOLDOWN_S = 14 * 24 * HOUR_S
BETWEEN_OFFERS_S = 10 * 60
ANSWER_WITHIN_S = 12 * HOUR_S
REMEMBERED_FOR_S = 30 * 24 * HOUR_S
_DOUBLINGS: dict[Outcome, int] = {"ignored": 1, "declined": 2}
_MOST_DOUBLINGS = 10


@dataclass
class Cooldowns:
    """One person's, across their chats: an offer that was made in one is not made in another."""

    facts: dict[str, float] = field(default_factory=dict)
    offered_at: dict[str, float] = field(default_factory=dict)
    doublings: dict[str, int] = field(default_factory=dict)
    open_kind: str = ""
    open_chat: str = ""

    @classmethod
    def load(cls, store: Store, speaker: Speaker) -> "Cooldowns":
        return keys.load(cls, store.get(keys.OFFERS, {}, person=speaker.person))

    def save(self, store: Store, speaker: Speaker) -> None:
        store.put(keys.OFFERS, asdict(self), person=speaker.person)

    def settle(self, outcome: Outcome, now: float) -> None:
        """Learn from the message that followed the open offer."""
        kind = self.open_kind
        if now - self.offered_at[kind] > ANSWER_WITHIN_S:
            outcome = "ignored"  # by now a "yes" is about something else
        if outcome == "accepted":
            self.doublings.pop(kind, None)
        else:
            doublings = self.doublings.get(kind, 0) + _DOUBLINGS[outcome]
            self.doublings[kind] = min(doublings, _MOST_DOUBLINGS)
        self.open_kind = self.open_chat = ""

    def objection(self, offer: Offer, now: float) -> str:
        """Why the offer may not be made now; empty if it may."""
        if _digest(offer.fact) in self.facts:
            return "already offered"
        cooldown = COOLDOWNS_S[offer.kind] * 2 ** self.doublings.get(offer.kind, 0)
        if _within(self.offered_at.get(offer.kind), now, min(cooldown, LONGEST_COOLDOWN_S)):
            return "this kind is cooling down"
        last = max(self.offered_at.values(), default=None)
        if offer.kind != "meeting" and _within(last, now, BETWEEN_OFFERS_S):
            return "one offer at a time"
        return ""

    def note(self, offer: Offer, chat: str, now: float) -> None:
        self.facts = {fact: at for fact, at in self.facts.items() if now - at < REMEMBERED_FOR_S}
        self.facts[_digest(offer.fact)] = self.offered_at[offer.kind] = now
        self.open_kind, self.open_chat = offer.kind, chat


def _within(then: float | None, now: float, seconds: float) -> bool:
    """Measured both ways, so that a time saved under a wrong clock cannot block for ever."""
    return then is not None and abs(now - then) < seconds


def _digest(fact: str) -> str:
    return hashlib.sha256(fact.encode("utf-8", "replace")).hexdigest()[:16]
