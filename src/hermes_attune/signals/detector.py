"""Which states a message shows, and which topics it is about."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..text.linear import probability
from .conversation import evidence_of
from .cues import Cues
from .features import SHOUTED, capitals_of, passages_of
from .labels import STATES, TOPICS
from .language import is_known
from .scorer import Scorer, shipped

__all__ = ["STATES", "TOPICS", "Reading", "read"]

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
    cues: Mapping[str, list[str]] = field(default_factory=dict)
    shouted: bool = False


def read(
    words: str,
    *,
    history: Sequence[Mapping[str, Any]] = (),
    shout_habit: float = 0.0,
    marked_wrong: Mapping[str, int] = {},
    scorer: Scorer | None = None,
) -> Reading:
    """Judge a person's own words. `history` is the conversation before them."""
    scorer = scorer or shipped()
    passages, capitals = passages_of(words), capitals_of(words)
    shouted = SHOUTED in capitals
    marks = capitals if shout_habit < HABITUAL_SHOUTING else []
    evidence = evidence_of(words, history) if history else {}
    scores = scorer.scores(passages, marks, "frustration" if evidence else "")
    states: dict[str, float] = {}
    topics: dict[str, float] = {}
    for label, (logit, _) in scores.items():
        if evidence and label == "frustration":
            logit += sum(evidence.values())
        logit = min(logit, MAX_LOGIT)
        if logit >= scorer.thresholds[label] + LOGITS_PER_MISTAKE * marked_wrong.get(label, 0):
            (states if label in STATES else topics)[label] = probability(logit)
    if not (states or topics) or not is_known(passages, scorer.model.weights):
        return Reading(shouted=shouted)
    fired = {label: scores[label].passage for label in (*states, *topics)}
    beyond_words = [*evidence, "capitals"] if marks else list(evidence)
    return Reading(states, topics, Cues(scorer.model, words, fired, beyond_words), shouted)
