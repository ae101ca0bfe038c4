"""For how long each score has stayed high, so that one odd reading says nothing."""

from collections.abc import Mapping
from typing import TypedDict

HIGH = 70
CLEAR = 60
"""A streak lasts until the score falls below this, so a score near 70 does not flicker."""
LOW = 30
SUSTAINED_S = 600
MAX_GAP_S = 1_200
"""Readings further apart than this say nothing about the time between them."""


class Streak(TypedDict):
    began: float
    seen: float
    score: float


def advance(
    before: Mapping[str, Streak] | None, scores: Mapping[str, float], now: float
) -> dict[str, Streak]:
    streaks = {}
    for name, score in scores.items():
        earlier = (before or {}).get(name)
        if earlier and score >= CLEAR and abs(now - earlier["seen"]) <= MAX_GAP_S:
            streaks[name] = Streak(began=earlier["began"], seen=now, score=score)
        elif score >= HIGH:
            streaks[name] = Streak(began=now, seen=now, score=score)
    return streaks


def is_sustained(streak: Streak) -> bool:
    return streak["seen"] - streak["began"] >= SUSTAINED_S


def level(score: float) -> str:
    return "high" if score >= HIGH else "low" if score <= LOW else "moderate"
