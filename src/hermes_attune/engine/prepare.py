"""Turn in, Briefing out."""

import logging
import os
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from ..core.briefing import Briefing, Contribution, fit
from ..core.host import Host
from ..core.signals import Signals
from ..core.speaker import identify
from ..core.turn import Turn
from ..formats.transcript import Transcript
from ..formats.wrappers import unwrap
from ..services import safeguards
from ..services.context import TurnContext
from ..services.profile import Profile
from ..services.state import Sessions, TurnState
from ..settings import parse_settings
from ..sources.gathering import Sources
from ..store import Store, journal
from ..store.mutes import is_muted
from ..text.note import wrap
from ..text.own_words import own_words
from ..text.safe import describe_error
from .steps import STEPS, Pending

DEADLINE_S = 25.0
"""Newer Hermes abandons a hook after 30 seconds."""
_JOURNALED = ("signals", "pushback", "topics", "cues", "evidence", "route", "dropped")

logger = logging.getLogger(__name__)
T = TypeVar("T")


class Attune:
    """Prepares turns. One instance can serve many threads.

    With no arguments it uses the default settings and keeps its state in memory. `home` is a
    Hermes home, whose config.yaml it follows and where it stores its data. `settings` has the
    shape of the `settings` block of config.yaml and replaces it; a wrong one is a ValueError.
    `sources` are ContextSource objects to use beside those that the settings turn on.
    """

    def __init__(
        self,
        *,
        home: str | os.PathLike[str] | None = None,
        settings: Mapping[str, Any] | None = None,
        sources: Iterable[object] = (),
    ) -> None:
        fixed = parse_settings(settings or {})
        if fixed.problems:
            raise ValueError("\n".join(map(str, fixed.problems)))
        if home is None:
            profile = Profile(lambda: fixed, Store(None), Host())
        else:
            profile = Profile.at(Path(home).expanduser())
            if settings is not None:
                profile = replace(profile, settings=lambda: fixed)
        self._engine = Engine(profile, sources)

    def prepare(self, turn: Turn) -> Briefing:
        """A part that breaks is left out and named in `Briefing.dropped`; the rest arrive."""
        return self._engine.start(turn).briefing

    def close(self) -> None:
        """Stop polling sources and close the store."""
        self._engine.close()


class Engine:
    def __init__(
        self, profile: Profile, sources: Iterable[object] = (), turns_store: Store | None = None
    ) -> None:
        """With a dry `turns_store` a turn leaves no trace, while sources keep their limits."""
        self.sources = Sources(profile, sources)
        self.profile = replace(profile, store=turns_store) if turns_store else profile
        self.sessions = Sessions(self.profile)
        self._stores = (profile.store, self.profile.store)

    def unprepared(self, turn: Turn, kind: str = "") -> TurnState:
        """The state of a turn that gets no note."""
        speaker = identify(turn, self.profile.settings().owners, kind)
        return TurnState(self.profile, self.sessions, replace(turn, history=()), speaker)

    def start(
        self, turn: Turn, kind: str = "", *, live: bool = True, wants_route: bool = True
    ) -> TurnState:
        """Run the steps. The result is in the state's `briefing`."""
        run, state = _Run(), self.unprepared(turn, kind)
        speaker = state.speaker
        typed = "" if speaker.automated else unwrap(turn.text, shared=turn.shared)
        if typed is None:
            state.briefing = Briefing(dropped={"everything": "the host wrote this turn"})
            return state
        transcript, deadline = Transcript(turn.history), run.started + DEADLINE_S
        words = own_words(typed)
        context = TurnContext(state, turn, typed, words, transcript, deadline, live, wants_route)
        if is_muted(context.store, speaker):
            run.total.dropped["everything"] = "muted in this chat"
        else:
            run.steps(context, self.sources)
        if speaker.automated and not run.total.items:
            run.total.dropped["everything"] = f"no person wrote this {speaker.kind} turn"
        state.briefing = run.finish(context)
        return state

    def close(self) -> None:
        self.sources.close()
        for store in self._stores:
            store.close()


class _Run:
    """Adds up one turn's contributions. This is the boundary where a broken feature stops."""

    def __init__(self) -> None:
        self.started = time.monotonic()
        self.total = Contribution()
        self._timings_ms: dict[str, float] = {}

    def steps(self, context: TurnContext, sources: Sources) -> None:
        pending: list[tuple[str, Pending]] = []
        for name, step, kinds in STEPS:
            if context.speaker.kind in kinds:
                result = self._add(name, partial(step, context, sources))
                if callable(result):
                    pending.append((name, result))
                elif result and result.signals:
                    context = replace(context, signals=result.signals)
        for name, collect in pending:
            self._add(name, collect)

    def finish(self, context: TurnContext) -> Briefing:
        total, settings = self.total, context.settings
        kept, over_budget = fit(total.items, settings.budget_chars)
        total.dropped.update(over_budget)
        for item in kept:
            if item.on_sent:
                self._attempt(item.name, item.on_sent)
        for problem in settings.problems:
            total.dropped[f"setting {problem.key}"] = problem.fix
        signals = total.signals or Signals()
        briefing = Briefing(
            note=wrap([item.text for item in kept]),
            signals=signals.states,
            topics=signals.topics,
            pushback=signals.pushback,
            cues=signals.cues,
            evidence=signals.evidence,
            markers=tuple(total.markers),
            route=total.route or {},
            rules=tuple(total.rules),
            receipts=tuple(total.receipts),
            dropped=total.dropped,
        )
        if not context.speaker.automated:
            self._record(context, briefing, [item.name for item in kept])
        return briefing

    def _record(self, context: TurnContext, briefing: Briefing, items: list[str]) -> None:
        details = {
            **self.total.trace,
            **{name: getattr(briefing, name) for name in _JOURNALED},
            "items": items,
            "timings_ms": self._timings_ms,
            "elapsed_ms": _ms_since(self.started),
        }
        journal.record(context.store, context.turn, context.speaker, briefing.note, details)
        safeguards.remember(context.store, context.settings)
        context.store.prune(context.turn.now, context.settings.retention_days)

    def _add(self, name: str, work: Callable[[], T]) -> T | None:
        started = time.monotonic()
        result = self._attempt(name, work)
        if isinstance(result, Contribution):
            self.total.add(result)
        if result or name in self.total.dropped:
            self._timings_ms[name] = _ms_since(started)
        return result

    def _attempt(self, name: str, work: Callable[[], T]) -> T | None:
        try:
            return work()
        except Exception as error:
            self.total.dropped[name] = f"failed: {describe_error(error)}"
            logger.warning("attune: %s %s", name, self.total.dropped[name])
            return None


def _ms_since(started: float) -> float:
    return round((time.monotonic() - started) * 1000, 2)
