"""Everything but the clock. It is imported only once another source is on."""

import contextlib
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import wait

from ...core.alert import Alert
from ...core.briefing import Contribution
from ...core.errors import SourceError
from ...services.context import TurnContext
from ...store import Store, keys
from ..protocol import SourceTurn
from . import calls, needs
from .collect import Harvest
from .late import LateAnswers
from .refresher import Flight, Refresher
from .registered import Registered
from .registry import Registry, describe_failure
from .schedule import Schedule

MAX_WARMED = 3
_DIRECTORY_KEY = keys.SOURCES + ":directory"


class Polling:
    def __init__(self, store: Store, registry: Registry) -> None:
        self._store = store
        self._refresher = Refresher(store)
        self._schedule = Schedule(self._refresher, lambda: registry.current()[0])
        self.keep_only = self._refresher.keep_only

    def gather(
        self,
        context: TurnContext,
        turn: SourceTurn,
        entries: Sequence[Registered],
        mentions: Mapping[str, Mapping[str, float]],
        part: Contribution,
        began: float,
    ) -> None:
        wanted: list[needs.Need] = []
        for entry in entries:
            try:
                triggered = needs.triggered(
                    entry, turn, context.signals.topics, mentions[entry.name]
                )
            except Exception as error:
                part.dropped[f"source {entry.name}"] = f"failed: {describe_failure(error)}"
                continue
            covered = any(need.covers or need.method == "poll" for need in triggered)
            standing = self._standing(context, entry)
            wanted += triggered
            wanted += [need for need in standing if not (covered and need.method == "poll")]
        late = LateAnswers(context, self._refresher, entries)
        Harvest(context, self._refresher, turn.room, part).run(wanted, late, began)

    def warm(
        self, turn: SourceTurn, entries: Sequence[Registered], likely: Collection[str]
    ) -> None:
        wanted = [
            need
            for topic in likely
            for entry in entries
            if topic in entry.topics
            for need in needs.triggered(entry, turn, {topic: 1.0})
            if need.method == "poll" or (need.method == "fetch" and not entry.by_message)
        ]
        for need in [need for need in wanted if not self._is_fresh(need)][:MAX_WARMED]:
            with contextlib.suppress(SourceError):
                self._refresher.start(need)

    def conditions(self, context: TurnContext, entries: Sequence[Registered]) -> list[Alert]:
        found = []
        for entry in entries:
            if "alerts" in entry.methods:
                need = needs.standing(entry, "alerts", context.speaker.person, context.turn.cwd)
                grace = 2 if entry.traits.serves_stale else 1
                record = self._refresher.cache.get(need.key, need.fresh_s)
                if record and self._refresher.cache.is_fresh(record, need.fresh_s * grace):
                    found += [keys.load(Alert, fields) for fields in record.value]
        return found

    def check_alerts(
        self, entries: Sequence[Registered], person: str, now: float
    ) -> dict[str, list[Alert] | None]:
        directory = self._store.get(_DIRECTORY_KEY, "", person=person)
        found: dict[str, list[Alert] | None] = {}
        flights: dict[str, Flight] = {}
        for entry in entries:
            if "alerts" in entry.methods:
                found[entry.name] = None
                need = needs.standing(entry, "alerts", person, directory)
                with contextlib.suppress(SourceError):
                    flights[entry.name] = self._refresher.start(need, now=now, insist=True)
        wait([flight.outcome for flight in flights.values()], calls.CALL_TIMEOUT_S + 1)
        for name, (_, outcome) in flights.items():
            if outcome.done() and not outcome.exception():
                found[name] = [keys.load(Alert, fields) for fields in outcome.result().value]
        return found

    def close(self) -> None:
        self._schedule.close()
        self._refresher.close()

    def _standing(self, context: TurnContext, entry: Registered) -> list[needs.Need]:
        methods = ["poll"] if entry.poll_interval else []
        if context.settings.proactive.enabled:
            methods.append("alerts")
        person, cwd = context.speaker.person, context.turn.cwd
        standing = [needs.standing(entry, m, person, cwd) for m in methods if m in entry.methods]
        for need in standing:
            if context.live and entry.poll_interval:
                self._schedule.keep_fresh(need)
            if need.method == "alerts" and need.directory:
                self._note_directory(person, cwd)
        return standing

    def _note_directory(self, person: str, directory: str) -> None:
        """A tick has no working directory of its own, so it checks the person's latest."""
        if self._store.get(_DIRECTORY_KEY, person=person) != directory:
            self._store.put(_DIRECTORY_KEY, directory, person=person)

    def _is_fresh(self, need: needs.Need) -> bool:
        record = self._refresher.cache.get(need.key, need.fresh_s)
        return record is not None and self._refresher.cache.is_fresh(record, need.fresh_s)
