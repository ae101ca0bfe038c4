"""The installed skill that fits a message: its text if there is room, else its name."""

import math
import re
import time
from concurrent.futures import Future, wait
from functools import lru_cache
from pathlib import Path

from ..core.briefing import Contribution, Item, Priority
from ..core.errors import SourceError
from ..services.context import TurnContext
from ..services.profile import Profile
from ..services.state import SessionState
from ..services.threads import spawn
from ..settings.fields import suggest
from ..text.safe import quote_safe, verbatim_safe
from .catalog import Catalog, Skill, read_catalog
from .matching import Matcher

RESCAN_S = 30.0
_ITEM = "source skills"
_BLANK_LINES = re.compile(r"\n\s*\n")
_matcher = lru_cache(maxsize=4)(Matcher)


class _Index:
    """Read on a thread, as a folder of skills may be on a slow mount."""

    def __init__(self, state: SessionState) -> None:
        self._home = state.profile.home
        self._began = -math.inf
        self._scan: Future[tuple[Catalog, Matcher]] | None = None

    def current(self, wait_s: float) -> tuple[Catalog, Matcher] | None:
        now = time.monotonic()
        if self._scan is None or (self._scan.done() and now - self._began > RESCAN_S):
            self._began, self._scan = now, spawn(lambda: _scan(self._home), "skills")
        scan = self._scan
        ready = scan.done() or wait([scan], self._began + wait_s - now).done
        return scan.result() if ready else None


def contribute(context: TurnContext) -> Contribution | None:
    signals = context.signals
    if not (signals.states or signals.topics) or "stop" in signals.pushback:
        return None
    wait_s = context.settings.context_sources.unasked_wait_s
    index = context.state.sessions.shared.part(_Index).current(wait_s)
    if index is None:
        return Contribution(dropped={_ITEM: "it did not answer in time"})
    if not (skill := _choose(*index, context)):
        return None
    line = f"{_mention(skill)} Load it with skill_view, unless its text follows."
    items = [Item(_ITEM, line, Priority.BACKGROUND)]
    if body := verbatim_safe(_BLANK_LINES.sub("\n", skill.body)):
        text = f'Text of the skill "{_name(skill)}":\n{body}'
        items.append(Item(f"{_ITEM}, further text", text, Priority.HINT))
    return Contribution(items)


def trial(profile: Profile) -> str:
    """Checks the mapping, for `sources --try`."""
    names = [skill.name for skill in read_catalog(profile.home).skills]
    for label, name in profile.settings().context_sources.skills.mapping.items():
        if name not in names:
            fix = suggest(name, names) if 0 < len(names) <= 200 else "see `hermes skills list`"
            raise SourceError(f"mapping.{label} names {name}, which is not installed; {fix}")
    return f"Installed skills to choose from: {len(names)}."


def _scan(home: Path) -> tuple[Catalog, Matcher]:
    catalog = read_catalog(home)
    return catalog, _matcher(catalog.skills)


def _choose(catalog: Catalog, matcher: Matcher, context: TurnContext) -> Skill | None:
    fired = {**context.signals.topics, **context.signals.states}
    barred = catalog.disabled_on.get(context.turn.platform, frozenset())
    mapping = context.settings.context_sources.skills.mapping
    mapped = [
        skill
        for label in sorted(fired, key=lambda label: -fired[label])
        if label in mapping
        for skill in catalog.skills
        if skill.name == mapping[label] and skill.name not in barred
    ]
    best = None if mapped else matcher.best(context.words[:2_000], tuple(fired), barred)
    fitting = [best] if best else mapped
    return next((skill for skill in fitting if not _in_conversation(skill, context)), None)


def _name(skill: Skill) -> str:
    return quote_safe(skill.name, 64)


def _mention(skill: Skill) -> str:
    return f'The installed skill "{_name(skill)}" may fit this message.'


def _in_conversation(skill: Skill, context: TurnContext) -> bool:
    """We have named it, the user has invoked it, or the model has loaded it."""
    transcript = context.transcript
    texts = (context.turn.text, *(exchange.text for exchange in transcript))
    return (
        transcript.notes.have(_mention(skill))
        or any(
            text.startswith("[IMPORTANT: The ") and f'"{skill.name}" skill' in text[:300]
            for text in texts
        )
        or any(
            str(call.arguments.get("name")).rpartition("/")[2] == skill.name
            for exchange in transcript
            for call in exchange.calls
            if call.name == "skill_view"
        )
    )
