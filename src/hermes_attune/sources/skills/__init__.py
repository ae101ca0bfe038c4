"""The installed skill that fits a message: its text if there is room, else its name."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from ...core.errors import SourceError
from ...formats.messages import Message, text_of
from ...services.profile import Profile
from ...settings.fields import suggest
from ...settings.sources import SkillsOptions
from ...text.safe import quote_safe, verbatim_safe
from ..protocol import BuiltInSource, SourceTurn
from .catalog import Catalog, Skill, read_catalog
from .matching import Matcher

RESCAN_S = 30.0
_BLANK_LINES = re.compile(r"\n\s*\n")


@dataclass(frozen=True)
class _Index:
    catalog: Catalog
    matcher: Matcher
    read_at: float


class Source(BuiltInSource):
    name = "skills"
    per_turn = True
    awaits = False
    labelled = False

    def __init__(self, options: SkillsOptions, profile: Profile) -> None:
        self.private = options.private
        self._mapping = options.mapping
        self._home = profile.home
        self._index: _Index | None = None

    def wants(self, turn: SourceTurn, topics: Mapping[str, float]) -> bool:
        index = self._current_index()
        return index is None or self._choose(index, turn, topics) is not None

    def is_quick(self) -> bool:
        return self._current_index() is not None

    async def fetch(self, turn: SourceTurn, topics: Mapping[str, float]) -> str | None:
        skill = self._choose(self._current_index() or self._scan(), turn, topics)
        if skill is None:
            return None
        line = f"{_mention(skill)} Load it with skill_view, unless its text follows."
        body = verbatim_safe(_BLANK_LINES.sub("\n", skill.body))
        return f'{line}\nText of the skill "{_name(skill)}":\n{body}' if body else line

    async def poll(self) -> str | None:
        """Never scheduled. `sources --try` calls it to check the mapping."""
        names = [skill.name for skill in self._scan().catalog.skills]
        for label, name in self._mapping.items():
            if name not in names:
                fix = suggest(name, names) if 0 < len(names) <= 200 else "see `hermes skills list`"
                raise SourceError(f"mapping.{label} names {name}, which is not installed; {fix}")
        return f"Installed skills to choose from: {len(names)}."

    def _current_index(self) -> _Index | None:
        index = self._index
        return index if index and time.monotonic() - index.read_at < RESCAN_S else None

    def _scan(self) -> _Index:
        catalog, before = read_catalog(self._home), self._index
        unchanged = before and before.catalog == catalog
        matcher = before.matcher if before and unchanged else Matcher(catalog.skills)
        self._index = index = _Index(catalog, matcher, time.monotonic())
        return index

    def _choose(self, index: _Index, turn: SourceTurn, topics: Mapping[str, float]) -> Skill | None:
        fired = {**topics, **turn.signals}
        barred = index.catalog.disabled_on.get(turn.platform, frozenset())
        mapped = [
            skill
            for label in sorted(fired, key=lambda label: -fired[label])
            if label in self._mapping
            for skill in index.catalog.skills
            if skill.name == self._mapping[label] and skill.name not in barred
        ]
        best = None if mapped else _best(index.matcher, turn.words[:2_000], tuple(fired), barred)
        fitting = [best] if best else mapped
        return next((skill for skill in fitting if not _in_conversation(skill, turn)), None)


_best = lru_cache(maxsize=1)(Matcher.best)
"""`wants` and then `fetch` ask the same question."""


def _name(skill: Skill) -> str:
    return quote_safe(skill.name, 64)


def _mention(skill: Skill) -> str:
    return f'The installed skill "{_name(skill)}" may fit this message.'


def _in_conversation(skill: Skill, turn: SourceTurn) -> bool:
    """We have named it, the user has invoked it, or the model has loaded it."""
    mention = _mention(skill)
    return (
        any(mention in note for note in turn.notes)
        or _invokes(turn.text, skill)
        or any(_brings(message, skill) for message in turn.history)
    )


def _invokes(text: str, skill: Skill) -> bool:
    return text.startswith("[IMPORTANT: The ") and f'"{skill.name}" skill' in text[:300]


def _brings(message: Message, skill: Skill) -> bool:
    if message.get("role") == "user":
        return _invokes(text_of(message.get("content")), skill)
    functions = (call.get("function", {}) for call in message.get("tool_calls") or ())
    return any(
        re.search(rf"""["'/]{re.escape(skill.name)}["']""", str(function.get("arguments")))
        for function in functions
        if function.get("name") == "skill_view"
    )
