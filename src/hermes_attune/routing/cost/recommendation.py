"""Which mode and fallback suit an install."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...settings.routing import RoutingSettings
from .ledger import Summary

if TYPE_CHECKING:
    from .replay import Replay

MIN_CONVERSATIONS = 5
MIN_SHARE = 0.03
"""A smaller saving is within the estimate's error, and not worth the wait for held calls."""
MIN_EXTRA_SHARE = 0.01
"""What `fold` must add for a change from the more careful `full_surface`."""


@dataclass(frozen=True)
class Recommendation:
    mode: str
    fallback: str
    reason: str


def recommend(
    ledger: Summary, replay: "Replay | None", settings: RoutingSettings
) -> Recommendation:
    """What folding really did counts for more than what it might have done."""
    folded = len(ledger.folded_sessions)
    replayed = replay.conversations if replay else 0
    if ledger.folding_net_tokens < 0 and (
        folded >= MIN_CONVERSATIONS or replayed < MIN_CONVERSATIONS
    ):
        return Recommendation("observe", "full_surface", "folding has cost more than it saved")
    proven = folded >= MIN_CONVERSATIONS and ledger.folding_net_tokens > 0
    if replay is None or replayed < MIN_CONVERSATIONS:
        if proven:
            return Recommendation("narrow", settings.fallback, "folding is saving tokens")
        reason = f"a recommendation needs {MIN_CONVERSATIONS} conversations"
        return Recommendation(settings.mode, settings.fallback, reason)
    careful, bold = replay.outcomes
    margin = 0 if settings.fallback == "fold" else MIN_EXTRA_SHARE
    best = bold if bold.share - careful.share >= margin else careful
    if proven:
        fallback = "fold" if "fold" in (settings.fallback, best.fallback) else best.fallback
        return Recommendation("narrow", fallback, "folding is saving tokens")
    if best.share >= MIN_SHARE:
        reason = f"it would have saved about {best.share:.0%} of the input cost"
        return Recommendation("narrow", best.fallback, reason)
    reason = f"folding would have saved less than {MIN_SHARE:.0%} of the input cost"
    return Recommendation("observe", "full_surface", reason)
