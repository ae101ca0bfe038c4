"""Turn in, Briefing out."""

import logging
import os
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from .briefing import Briefing, Contribution, fit
from .host import Host
from .moment import Moment
from .settings import parse_settings
from .signals.steering import steer
from .sources.gathering import Sources
from .speaker import AUTOMATED_PLATFORMS, identify
from .store import Store, journal
from .store.mutes import is_muted
from .text.language import language_of
from .text.note import wrap
from .text.own_words import own_words
from .text.safe import describe_error
from .text.wrappers import unwrap
from .turn import Turn
from .workspace import Workspace

DEADLINE_S = 25.0
"""Newer Hermes abandons a hook after 30 seconds."""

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
            workspace = Workspace(lambda: fixed, Store(None), Host())
        else:
            workspace = Workspace.at(Path(home).expanduser())
            if settings is not None:
                workspace = replace(workspace, settings=lambda: fixed)
        self._engine = Engine(workspace, sources)

    def prepare(self, turn: Turn) -> Briefing:
        """A part that breaks is left out and named in `Briefing.dropped`; the rest arrive."""
        return self._engine.prepare(turn)

    def close(self) -> None:
        """Stop polling sources and close the store."""
        self._engine.close()


class Engine:
    def __init__(self, workspace: Workspace, sources: Iterable[object] = ()) -> None:
        self.workspace = workspace
        self.sources = Sources(workspace, sources)

    def prepare(self, turn: Turn, *, live: bool = True, journaled: bool = True) -> Briefing:
        started = time.monotonic()
        if turn.platform.lower() in AUTOMATED_PLATFORMS:
            return Briefing(dropped={"everything": f"no person wrote this {turn.platform} turn"})
        typed = unwrap(turn.text, shared=turn.shared)
        if typed is None:
            return Briefing(dropped={"everything": "the host wrote this turn"})

        settings, store = self.workspace.settings(), self.workspace.store
        moment = Moment(
            turn=turn,
            speaker=identify(turn, settings.owners),
            typed=typed,
            words=own_words(typed),
            settings=settings,
            store=store,
            host=self.workspace.host,
            deadline=started + DEADLINE_S,
            live=live,
        )
        parts = _Parts()
        if is_muted(store, moment.speaker):
            parts.total.dropped["everything"] = "muted in this chat"
        else:
            self._run_features(moment, parts)
        return self._finish(moment, parts, started, journaled)

    def close(self) -> None:
        self.sources.close()
        self.workspace.store.close()

    def _run_features(self, moment: Moment, parts: "_Parts") -> None:
        # Markers wait on a model, so they start first and are collected last.
        collect_markers = None
        if "{{" in moment.typed or "｛" in moment.typed:
            collect_markers = parts.attempt("markers", lambda: _start_markers(moment))
        parts.add("signals", lambda: steer(moment))
        parts.add("sources", lambda: self.sources.gather(moment))
        if moment.settings.proactive.enabled:
            parts.add("proactive", lambda: self._help(moment))
        if moment.settings.routing.mode != "off":
            parts.add("routing", lambda: _advise_routing(moment))
        if collect_markers:
            parts.add("markers", collect_markers)

    def _help(self, moment: Moment) -> Contribution:
        from .proactive.anticipation import likely_fetches
        from .proactive.in_turn import help_in_turn
        from .proactive.struggle import read_work

        work = read_work(moment.turn.history, moment.typed)
        if moment.live:
            zone = self.sources.zone(moment.speaker)
            self.sources.warm(moment, likely_fetches(moment, zone, work))
        return help_in_turn(moment, self.sources.conditions(moment), work)

    def _finish(self, moment: Moment, parts: "_Parts", started: float, journaled: bool) -> Briefing:
        total = parts.total
        language = language_of(moment.words) if total.items else ""
        kept, over_budget = fit(total.items, moment.settings.budget_chars, language)
        total.dropped.update(over_budget)
        for item in kept:
            if item.on_sent:
                parts.attempt(item.name, item.on_sent)
        for problem in moment.settings.problems:
            total.dropped[f"setting {problem.key}"] = problem.fix
        note = wrap([item.text for item in kept], language)
        details = {
            **total.details,
            "signals": moment.signals,
            "topics": moment.topics,
            "items": [item.name for item in kept],
            "dropped": total.dropped,
            "timings_ms": parts.timings_ms,
            "elapsed_ms": _ms_since(started),
        }
        if journaled:
            journal.record(moment.store, moment.turn, moment.speaker, note, details)
            moment.store.prune(moment.turn.now, moment.settings.retention_days)
        return Briefing(
            note=note,
            signals=moment.signals,
            topics=moment.topics,
            cues=total.details.get("cues", {}),
            markers=tuple(total.markers),
            route=total.details.get("route", {}),
            receipts=tuple(total.receipts),
            dropped=total.dropped,
        )


class _Parts:
    """Adds up contributions. This is the boundary where a broken feature stops."""

    def __init__(self) -> None:
        self.total = Contribution()
        self.timings_ms: dict[str, float] = {}

    def attempt(self, name: str, work: Callable[[], T]) -> T | None:
        try:
            return work()
        except Exception as error:
            self.total.dropped[name] = f"failed: {describe_error(error)}"
            logger.warning("attune: %s %s", name, self.total.dropped[name])
            return None

    def add(self, name: str, work: Callable[[], Contribution]) -> None:
        started = time.monotonic()
        if part := self.attempt(name, work):
            self.total.items += part.items
            self.total.markers += part.markers
            self.total.receipts += part.receipts
            self.total.dropped.update(part.dropped)
            self.total.details.update(part.details)
        self.timings_ms[name] = _ms_since(started)


def _start_markers(moment: Moment) -> Callable[[], Contribution]:
    from .markers.resolution import start

    return start(moment)


def _advise_routing(moment: Moment) -> Contribution:
    from .routing.advice import advise

    return advise(moment)


def _ms_since(started: float) -> float:
    return round((time.monotonic() - started) * 1000, 2)
