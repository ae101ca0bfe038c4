"""The calls of turns and ticks. This is imported only once a source is on."""

import contextlib
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import wait
from dataclasses import replace

from ...core.alert import Alert
from ...core.briefing import Contribution
from ...core.errors import SourceError
from ...services.context import TurnContext
from ...store import Store, keys
from ..protocol import SourceTurn
from . import calls
from .collect import Round
from .fetch import Fetcher, Need, triggered
from .registered import Registered
from .registry import Registry, describe_failure
from .schedule import Schedule

MAX_WARMED = 3
MAX_ANSWER_CHARS = 1_200
MIN_ANSWER_CHARS = 120
RESERVED_CHARS = 700
"""Of the budget, for the note's frame, the time and a nudge."""
LABEL_CHARS = 60
_DIRECTORY_KEY = keys.SOURCES + ":directory"


class Polling:
    def __init__(self, store: Store, registry: Registry) -> None:
        self._store = store
        self.fetcher = Fetcher(store)
        self._schedule = Schedule(self.fetcher, lambda: registry.current()[0])

    def gather(
        self,
        context: TurnContext,
        turn: SourceTurn,
        entries: Sequence[Registered],
        unloaded: Sequence[str],
        began: float,
    ) -> Contribution:
        part, topics = Contribution(), context.signals.topics
        fired, own = {**turn.signals, **topics}, dict[Registered, Mapping[str, float]]()
        for entry in entries:
            try:
                named = {name: p for name, p in fired.items() if name in entry.topics}
                own[entry] = entry.traits.asked(turn, named)
            except Exception as error:
                part.dropped[f"source {entry.name}"] = f"failed: {describe_failure(error)}"
        turn = _with_room(turn, context, sum(map(bool, own.values())))
        needs = [
            need
            for entry in own
            for need in (
                *triggered(entry, turn, topics, own[entry]),
                *self._standing(context, turn, entry),
            )
        ]
        Round(context, self.fetcher, turn.room, part).run(needs, entries, unloaded, began)
        return part

    def warm(
        self,
        context: TurnContext,
        turn: SourceTurn,
        entries: Sequence[Registered],
        likely: Collection[str],
    ) -> None:
        turn = _with_room(replace(turn, signals={}, words=""), context, 1)
        needs = [
            need
            for topic in likely
            for entry in entries
            if topic in entry.topics
            for need in triggered(entry, turn, {}, {topic: 1.0})
            if need.method == "poll" or (need.method == "fetch" and not entry.by_message)
            if not self.fetcher.cache.fresh(need.key, need.fresh_s)
        ]
        for need in needs[:MAX_WARMED]:
            with contextlib.suppress(SourceError):
                self.fetcher.start(need)

    def conditions(self, turn: SourceTurn, entries: Sequence[Registered]) -> list[Alert]:
        found = []
        for need in _alert_needs(turn, entries):
            grace = 2 if need.entry.traits.serves_stale else 1
            if record := self.fetcher.cache.fresh(need.key, need.fresh_s * grace):
                found += [keys.load(Alert, fields) for fields in record.value]
        return found

    def check_alerts(
        self, turn: SourceTurn, entries: Sequence[Registered]
    ) -> dict[str, list[Alert] | None]:
        # A tick has no working directory of its own, so it checks the person's latest.
        turn = replace(turn, cwd=self._store.get(_DIRECTORY_KEY, "", person=turn.speaker.person))
        found: dict[str, list[Alert] | None] = {}
        outcomes = {}
        for need in _alert_needs(turn, entries):
            found[need.entry.name] = None
            with contextlib.suppress(SourceError):
                outcomes[need.entry.name] = self.fetcher.start(
                    need, now=turn.now, insist=True
                ).outcome
        wait(outcomes.values(), calls.CALL_TIMEOUT_S + 1)
        for name, outcome in outcomes.items():
            if outcome.done() and not outcome.exception():
                found[name] = [keys.load(Alert, fields) for fields in outcome.result().value]
        return found

    def close(self) -> None:
        self._schedule.close()
        self.fetcher.close()

    def _standing(self, context: TurnContext, turn: SourceTurn, entry: Registered) -> list[Need]:
        needs = _alert_needs(turn, [entry]) if context.settings.proactive.enabled else []
        person = turn.speaker.person
        if (
            needs
            and needs[0].directory
            and self._store.get(_DIRECTORY_KEY, person=person) != turn.cwd
        ):
            self._store.put(_DIRECTORY_KEY, turn.cwd, person=person)
        if entry.poll_interval and "poll" in entry.methods:
            needs.append(Need(entry, "poll", turn))
        for need in needs if context.live and entry.poll_interval else ():
            self._schedule.keep_fresh(need)
        return needs


def _alert_needs(turn: SourceTurn, entries: Sequence[Registered]) -> list[Need]:
    return [Need(entry, "alerts", turn) for entry in entries if "alerts" in entry.methods]


def _with_room(turn: SourceTurn, context: TurnContext, asked: int) -> SourceTurn:
    share = (context.settings.budget_chars - RESERVED_CHARS) // max(1, asked) - LABEL_CHARS
    return replace(turn, room=max(MIN_ANSWER_CHARS, min(share, MAX_ANSWER_CHARS)))
