"""Which states a message shows, and which topics it is about."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..core.labels import STATES, TOPICS
from ..text.linear import probability
from .cues import cues_of
from .features import SHOUTED, capitals_of, passages_of
from .language import is_known
from .scorer import shipped

__all__ = ["STATES", "TOPICS", "Reading", "read", "states_of"]

HABITUAL_SHOUTING = 0.3
"""Reached by three messages in capitals in a row."""
MAX_LOGIT = 5.0
LOGITS_PER_MISTAKE = 1.5
"""With the cap above, a state that was marked wrong four times no longer fires."""


@dataclass(frozen=True)
class Reading:
    """Only what fired, with its score and the words behind it."""

    states: dict[str, float] = field(default_factory=dict)
    topics: dict[str, float] = field(default_factory=dict)
    cues: dict[str, list[str]] = field(default_factory=dict)
    shouted: bool = False
    evidence: dict[str, list[str]] = field(default_factory=dict)
    passages: list[list[str]] = field(default_factory=list, compare=False)


def read(
    words: str,
    *,
    shout_habit: float = 0.0,
    marked_wrong: Mapping[str, int] = {},
) -> Reading:
    """Judge a person's own words."""
    scorer = shipped()
    passages, capitals = passages_of(words), capitals_of(words)
    marks = capitals if shout_habit < HABITUAL_SHOUTING else []
    fired, behind = {}, {}
    scores = scorer.scores(passages, marks, scorer.model.sign_bits)
    for label, (logit, passage) in scores.items():
        logit = min(logit, MAX_LOGIT)
        if logit >= scorer.thresholds[label] + LOGITS_PER_MISTAKE * marked_wrong.get(label, 0):
            fired[label], behind[label] = probability(logit), passage
    if not fired or not is_known(words, passages, scorer.model.weights):
        return Reading(shouted=SHOUTED in capitals, passages=passages)
    return Reading(
        {state: fired[state] for state in STATES if state in fired},
        {topic: fired[topic] for topic in TOPICS if topic in fired},
        {label: cues_of(scorer.model, label, words, passage) for label, passage in behind.items()},
        SHOUTED in capitals,
        {"frustration": ["words in capitals"]} if marks and "frustration" in fired else {},
        passages,
    )


def states_of(words: str) -> list[str]:
    """The states that `read` finds in a lone message, without scores, topics or cues."""
    scorer, passages = shipped(), passages_of(words)
    if not (scores := scorer.scores(passages, capitals_of(words), scorer.state_bits)):
        return []
    fired = [state for state, (logit, _) in scores.items() if logit >= scorer.thresholds[state]]
    return fired if fired and is_known(words, passages, scorer.model.weights) else []
