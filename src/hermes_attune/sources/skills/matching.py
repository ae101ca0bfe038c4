"""Which skill fits a message, judged by its name, tags and description.

A wrong skill costs tokens on every later turn and steers the work astray, while a missed one
is still in Hermes' own list. So the bar is high.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from ..toolkit.keywords import keywords
from .catalog import Skill

THRESHOLD = 3.0
NAME_WEIGHT = 2.0
MAX_DESCRIPTION_HITS = 3
SHORT_MESSAGE_WORDS = 8

_WORDS_BY_LABEL = {
    "debugging": "debug debugger bug error crash troubleshoot troubleshooting failure traceback",
    "planning": "plan planner roadmap milestone prioritize",
    "creative": "creative creativity ideation story poem fiction",
    "writing": "write writer draft prose essay proofread editing",
    "study": "study exam revision flashcard quiz",
    "research": "research literature paper citation",
    "health": "health fitness nutrition wellness workout",
    "sleep": "sleep insomnia bedtime",
    "emotional": "emotion emotional feelings empathy grief journaling",
    "schedule": "calendar schedule agenda appointment",
    "weather": "weather forecast",
    "performance": "performance profiling slow cpu",
    "review": "review reviewer pr ci",
    "trends": "trend",
    "frustration": "frustration stuck",
    "confusion": "confusion explain explanation clarify",
    "urgency": "urgency incident outage hotfix emergency",
    "fatigue": "fatigue",
    "learning": "learn teach tutor tutorial beginner lesson",
    "exploration": "brainstorm ideation ideas alternatives",
    "anxiety": "anxiety stress worry",
    "overwhelm": "overwhelm triage prioritize",
    "deep_work": "focus",
}
_VOCABULARY = {label: frozenset(keywords(words)) for label, words in _WORDS_BY_LABEL.items()}
# Words in a name that do not narrow what the skill is for.
_GENERAL = frozenset(
    keywords(
        "systematic structured helper assistant guide coach skill workflow method methodology "
        "basics tips tool tools toolkit checklist playbook process general quick smart simple "
        "effective expert advanced agent hermes mode code coding requesting buddy partner"
    )
)


@dataclass(frozen=True)
class _Profile:
    skill: Skill
    name: frozenset[str]
    described: frozenset[str]
    subject: frozenset[str]
    """Words of the name that the description repeats, such as a language or a product."""


class Matcher:
    def __init__(self, skills: Sequence[Skill]) -> None:
        self._profiles = [_profile(skill) for skill in skills if not skill.conditional]
        self._having: dict[str, list[int]] = {}
        for index, profile in enumerate(self._profiles):
            for word in profile.name | profile.described:
                self._having.setdefault(word, []).append(index)
        self._most_sharing = max(3, len(self._profiles) // 12)

    def best(self, words: str, labels: Iterable[str], barred: Collection[str]) -> Skill | None:
        implied = frozenset().union(
            *(_VOCABULARY.get(label) or keywords(label) for label in labels if label != "recall")
        )
        said = frozenset(keywords(words)) - _GENERAL
        telling = frozenset(
            word for word in said if len(self._having.get(word, ())) <= self._most_sharing
        )
        hits = {index for word in implied | said for index in self._having.get(word, ())}
        scored = [
            (_score(profile, implied, said, telling), -index)
            for index in hits
            if (profile := self._profiles[index]).skill.name not in barred
        ]
        score, position = max(scored, default=(0.0, 0))
        return self._profiles[-position].skill if score >= THRESHOLD else None


def _profile(skill: Skill) -> _Profile:
    name = frozenset(keywords(skill.name)) - _GENERAL
    described = frozenset(keywords(" ".join([skill.description, *skill.tags]))) - _GENERAL
    return _Profile(skill, name, described, name & described)


def _score(
    profile: _Profile, implied: frozenset[str], said: frozenset[str], telling: frozenset[str]
) -> float:
    # A long message shares a few words with almost any description.
    credit = min(1.0, SHORT_MESSAGE_WORDS / max(1, len(said)))
    named, described = profile.name & implied, profile.described & implied
    mentioned = profile.name & said - implied
    unmentioned = profile.name - implied - said
    if len(described) >= MAX_DESCRIPTION_HITS:
        unmentioned &= profile.subject  # so clear a description outweighs a fanciful name
    elif not (named or mentioned):
        return 0.0
    supporting = profile.described & telling - implied
    if not (named or described):
        # Unrelated to what fired, so a word that happens to be its name is not enough.
        supporting, credit = supporting - profile.name, credit * 0.75
    return (
        NAME_WEIGHT * (len(named) + credit * len(mentioned))
        + min(len(described) + credit * len(supporting), MAX_DESCRIPTION_HITS)
        - len(unmentioned)
        - len(unmentioned & profile.subject)
    )
