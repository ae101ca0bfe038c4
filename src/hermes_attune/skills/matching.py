"""Which skill fits a message, judged by its name, tags and description.

A wrong skill costs tokens on every later turn and steers the work astray, while a missed one
is still in Hermes' own list. So one shared word is never enough, and nor is a broad topic.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from ..text.keywords import keywords
from ..text.word_lists import WordLists
from .catalog import Skill

THRESHOLD = 1.8
NAME_WEIGHT = 1.3
EVERYDAY_WEIGHT = 0.4
LABEL_WEIGHT = 0.9
SHORT_MESSAGE_WORDS = 8
DESCRIBED_BY_LABEL = 3
"""So many of a label's words in a description make it a skill for that label, whatever its name."""

_WORDS = {
    name: frozenset(keywords(" ".join(lines)))
    for name, lines in WordLists(__file__, "words.txt").lines.items()
}
_GENERAL, _EVERYDAY = _WORDS["general"], _WORDS["everyday"]
# These cover a letter, a trip and a thesis alike, so the message must say which.
_BROAD = frozenset({"writing", "creative", "planning", "research", "health", "review", "learning"})


@dataclass(frozen=True)
class _Profile:
    skill: Skill
    name: frozenset[str]
    words: frozenset[str]
    """Of its name, tags and description."""
    subject: frozenset[str]
    """Words of the name that the description repeats, such as a language or a product."""


class Matcher:
    def __init__(self, skills: Sequence[Skill]) -> None:
        self._profiles = [_profile(skill) for skill in skills if not skill.conditional]
        self._having: dict[str, list[int]] = {}
        for index, profile in enumerate(self._profiles):
            for word in profile.words:
                self._having.setdefault(word, []).append(index)
        self._most_sharing = max(4, len(self._profiles) // 12)

    def best(self, words: str, labels: Iterable[str], barred: Collection[str]) -> Skill | None:
        implied = {
            label: _WORDS.get(f"label {label}") or frozenset(keywords(label))
            for label in labels
            if label != "recall"
        }
        found = keywords(words)
        # A long message shares a few words with almost any description.
        credit = min(1.0, SHORT_MESSAGE_WORDS / max(1, len(found)))
        said = {word: credit * self._weight(word) for word in found if word in self._having}
        hits = {
            index
            for word in set(said).union(*implied.values())
            for index in self._having.get(word, ())
        }
        scored = [
            (_score(profile, implied, said), -index)
            for index in hits
            if (profile := self._profiles[index]).skill.name not in barred
        ]
        score, position = max(scored, default=(0.0, 0))
        return self._profiles[-position].skill if score >= THRESHOLD else None

    def _weight(self, word: str) -> float:
        telling = word not in _EVERYDAY and len(self._having[word]) <= self._most_sharing
        return 1.0 if telling else EVERYDAY_WEIGHT


def _profile(skill: Skill) -> _Profile:
    name = frozenset(keywords(skill.name)) - _GENERAL
    described = frozenset(keywords(" ".join([skill.description, *skill.tags]))) - _GENERAL
    return _Profile(skill, name, name | described, name & described)


def _score(
    profile: _Profile, implied: Mapping[str, frozenset[str]], said: Mapping[str, float]
) -> float:
    shared = {
        word: weight * (NAME_WEIGHT if word in profile.name and word not in _EVERYDAY else 1)
        for word, weight in said.items()
        if word in profile.words
    }
    by_words = sum(shared.values())
    return max(
        [by_words]
        + [
            _with_label(profile, label, vocabulary, shared)
            for label, vocabulary in implied.items()
            if not vocabulary.isdisjoint(profile.words)
        ]
    )


def _with_label(
    profile: _Profile, label: str, vocabulary: frozenset[str], shared: Mapping[str, float]
) -> float:
    """The word that fired a label is no further evidence beside it."""
    own = [weight for word, weight in shared.items() if word in vocabulary]
    others = sum(shared.values()) - max(own, default=0.0)
    described = len(profile.words & vocabulary) >= DESCRIBED_BY_LABEL
    named = bool(profile.name) and profile.name <= vocabulary
    if label in _BROAD:
        return others + LABEL_WEIGHT * (1.6 if named else 1)
    narrowed = profile.subject - vocabulary - shared.keys()
    return others + (THRESHOLD if named or (described and not narrowed) else LABEL_WEIGHT)
