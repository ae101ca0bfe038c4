"""Which states a message shows, and which topics it is about."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

STATES = (
    "frustration", "confusion", "urgency", "fatigue", "learning",
    "exploration", "celebration", "anxiety", "overwhelm", "deep_work",
)  # fmt: skip
TOPICS = (
    "debugging", "planning", "creative", "writing", "study", "research", "health", "sleep",
    "emotional", "schedule", "weather", "performance", "review", "recall", "trends",
)  # fmt: skip

_RULES = {
    "frustration": r"this stupid|still (?:won't|doesn't|not)|are you kidding|same error again",
    "confusion": r"i'm confused|i don't (?:understand|get it)|makes no sense",
    "urgency": r"\basap\b|this is urgent|\bhurry\b",
    "fatigue": r"i'm (?:so )?(?:exhausted|tired(?! of))|^tired\b",
    "learning": r"i'm new to|teach me|\beli5\b",
    "exploration": r"brainstorm|what are my options",
    "celebration": r"it works!|finally works",
    "anxiety": r"i'm (?:worried|nervous|scared)",
    "overwhelm": r"overwhelmed|where do i even (?:start|begin)",
    "deep_work": r"in the zone|no chatter|diffs only",
    "debugging": r"\b(?:error|bug|compile|crash)",
    "health": r"my (?:stress|heart rate|focus)",
    "sleep": r"did i sleep|my sleep",
    "schedule": r"my (?:calendar|schedule)|next meeting|am i free",
    "weather": r"the weather|going to rain|umbrella",
    "performance": r"(?:laptop|machine|computer) (?:is )?(?:so )?slow",
    "review": r"\bci\b|pull request",
    "recall": r"did we (?:decide|discuss)",
    "trends": r"compared to last",
}


@dataclass(frozen=True)
class Reading:
    """Only what fired, with its score and the words behind it."""

    states: dict[str, float] = field(default_factory=dict)
    topics: dict[str, float] = field(default_factory=dict)
    cues: dict[str, list[str]] = field(default_factory=dict)
    shouted: bool = False


def read(
    words: str,
    *,
    history: Sequence[Mapping[str, Any]] = (),
    shout_habit: float = 0.0,
    marked_wrong: Mapping[str, int] = {},
) -> Reading:
    text = words.lower().replace("’", "'")
    cues = {
        label: [found[0]]
        for label, rule in _RULES.items()
        if not marked_wrong.get(label) and (found := re.search(rule, text))
    }
    return Reading(
        {state: 0.9 for state in STATES if state in cues},
        {topic: 0.9 for topic in TOPICS if topic in cues},
        cues,
        words.isupper(),
    )
