"""One turn's round of the sources: start what is not fresh, wait a little, take what there is."""

import time
from collections.abc import Sequence
from concurrent.futures import wait
from dataclasses import dataclass
from typing import Any

from ...core.briefing import Contribution, Item, Priority
from ...core.errors import SourceError
from ...services.context import TurnContext
from ...store import keys
from ...text.phrases import span
from .cache import Record
from .fetch import Fetcher, Flight, Need
from .registered import Registered, digest

MAX_STALE_S = 3_600.0
"""How long past its freshness an answer may still be served, with its age."""
MAX_UNASKED_CHARS = 400
SHORTEST_DUPLICATE = 24
LATE_FOR_S = 900
MAX_AWAITED = 20
_MISSING = (
    "Could not be read for this message: {}."
    " That does not mean that there is nothing; check another way, or say so."
)
_DRY_RUN = "a dry run does not call it"


@dataclass
class _Pick:
    need: Need
    record: Record | None = None
    flight: Flight | None = None
    problem: str = ""
    """Why the record, if any, is not fresh."""
    late: bool = False


class Round:
    def __init__(self, context: TurnContext, fetcher: Fetcher, room: int, part: Contribution):
        self._context, self._fetcher, self._room, self._part = context, fetcher, room, part
        self._cache = fetcher.cache
        self._fetches_left = context.settings.context_sources.max_fetches
        self._said: dict[str, str] = {}
        self._answers: dict[Registered, tuple[Any, str]] = {}
        """The topics and text of each built-in source's `fetch`."""
        self._missing: set[str] = set()

    def run(
        self,
        needs: list[Need],
        visible: Sequence[Registered],
        unloaded: Sequence[str],
        began: float,
    ) -> None:
        picks = [self._pick(need) for need in self._without_duplicates(needs)]
        self._wait([(pick, pick.flight) for pick in picks if pick.flight], began)
        for pick in picks:
            if pick.need.method != "alerts":
                self._add(pick)
        # A scheduled poll reaches the next turn by itself.
        self._add_late(visible, [pick.need for pick in picks if pick.late and pick.need.triggered])
        if missing := sorted({*self._missing, *unloaded} - {*self._said.values()}):
            text = _MISSING.format(", ".join(missing))
            self._part.items.append(Item("missing sources", text, Priority.ASKED))

    def _without_duplicates(self, needs: list[Need]) -> list[Need]:
        """The surest first, as those are the ones to keep under the cap."""
        chosen: dict[str, Need] = {}
        for need in sorted(needs, key=lambda need: -need.asked):
            first = chosen.setdefault(need.entry.identity or need.key, need)
            if first.entry is not need.entry:
                self._drop(need.entry.name, f"it makes the same call as {first.entry.name}")
        return list(chosen.values())

    def _pick(self, need: Need) -> _Pick:
        pick, remote = (
            _Pick(need, self._cache.get(need.key, need.fresh_s)),
            need.entry.traits.remote,
        )
        if pick.record and self._cache.is_fresh(pick.record, need.fresh_s):
            return pick
        costly = need.triggered and remote and need.entry.built_in
        if remote and not self._context.live:
            pick.problem = _DRY_RUN
        elif costly and self._fetches_left <= 0:
            pick.problem = "the message triggered more than context_sources.max_fetches"
        else:
            try:
                pick.flight = self._fetcher.start(need, now=self._context.turn.now)
                self._fetches_left -= costly
            except SourceError as error:
                pick.problem = f"failed: {error}"
        return pick

    def _wait(self, flying: list[tuple[_Pick, Flight]], began: float) -> None:
        settings, now = self._context.settings.context_sources, time.monotonic()
        for pick, flight in flying:
            # A call that already kept one turn waiting does not get to do so again.
            unasked_until = min(flight.started, now) + settings.unasked_wait_s
            until = began + settings.asked_wait_s if pick.need.asked else unasked_until
            if not self._fetcher.is_slow(pick.need):
                wait([flight.outcome], min(until, self._context.deadline) - time.monotonic())
        for pick, flight in flying:
            if not flight.outcome.done():
                pick.problem, pick.late = "it did not answer in time", True
                if pick.need.asked:
                    self._fetcher.note_slow(pick.need)
            elif error := flight.outcome.exception():
                pick.problem = f"failed: {error}"
            else:
                pick.record = flight.outcome.result()

    def _add(self, pick: _Pick) -> None:
        need, record, entry, age = pick.need, pick.record, pick.need.entry, ""
        if pick.problem:
            usable = record and self._cache.is_fresh(record, need.fresh_s + MAX_STALE_S)
            if not (record and record.value and usable and entry.traits.serves_stale):
                if entry not in self._answers:
                    self._drop(entry.name, pick.problem)
                if need.asked and pick.problem != _DRY_RUN:
                    self._missing.add(entry.name)
                return
            age = f", {span(self._cache.age(record))} old"
            self._drop(f"{entry.name}, fresh answer", pick.problem)
        if not (record and record.value):
            return
        polled = need.method == "poll"
        limit = self._room if need.asked else min(self._room, MAX_UNASKED_CHARS)
        text = _shortened(record.value, limit)
        topics, answer = self._answers.get(entry, ({}, ""))
        if polled and answer and (share := entry.traits.covered(topics, answer, record.value)):
            # A poll words the same facts differently, so a later turn would take them for news.
            known = self._cache.get(_covered_key(entry, answer), keys.DAY_S)
            if share == 1 and not (known and known.value == text):
                self._cache.put(_covered_key(entry, answer), text, need.person)
        elif need.asked or self._is_news(entry, text, polled=polled):
            label = age if polled else f", for this message{age}"
            self._send(
                entry.name, label, text, Priority.ASKED if need.asked else Priority.BACKGROUND
            )
            if need.method == "fetch" and entry.built_in:
                self._answers[entry] = (need.arguments[1], text)
        else:
            self._drop(entry.name, "unchanged since it was last sent")

    def _is_news(self, entry: Registered, text: str, *, polled: bool) -> bool:
        """Only the latest line of its kind counts, so a value that changes back is sent again."""
        for line in self._context.transcript.notes.lines(f"{entry.name} (data"):
            label, _, said = line.partition("): ")
            answered = label.startswith(", for ")
            covered = answered and polled and self._cache.get(_covered_key(entry, said), keys.DAY_S)
            if covered:
                said, answered = covered.value, False
            # Unasked text is cut shorter than the same text was when it was asked for.
            if said == text or (text.endswith("…") and said.startswith(text[:-1])):
                return False
            if answered != polled:
                return True
        return True

    def _add_late(self, visible: Sequence[Registered], missed: list[Need]) -> None:
        """Answers that missed their turn. The list is stored, as the next may be a new process."""
        store, speaker = self._context.store, self._context.speaker
        list_key = keys.SOURCES + f":late:{self._context.turn.session_id}"
        before = store.get(list_key, {}, person=speaker.person, chat=speaker.chat)
        awaited = {key: at for key, at in before.items() if key in self._fetcher.flights}
        for key in before.keys() - awaited.keys():
            entry = next((each for each in visible if key.startswith(each.prefix)), None)
            record = self._cache.get(key)
            if entry and record and record.value and record.at >= before[key]:
                text = _shortened(record.value, self._room)
                current = entry.traits.serves_stale or self._cache.age(record) < entry.ttl
                if current and self._is_news(entry, text, polled=False):
                    self._send(entry.name, ", for an earlier message", text, Priority.OFFER)
        awaited |= {need.key: self._context.turn.now for need in missed}
        if awaited != before:
            newest = dict(list(awaited.items())[-MAX_AWAITED:])
            store.put(list_key, newest, person=speaker.person, chat=speaker.chat, ttl=LATE_FOR_S)

    def _send(self, name: str, label: str, text: str, priority: Priority) -> None:
        # Two sources that both say "2 open" do not mean the same, but a whole sentence does.
        said = text if len(text) >= SHORTEST_DUPLICATE else f"{name}: {text}"
        if said not in self._said:
            self._said[said] = name
            self._part.items.append(
                Item(f"source {name}", f"{name} (data{label}): {text}", priority)
            )
        elif self._said[said] != name:
            self._drop(name, f"it says the same as {self._said[said]}")

    def _drop(self, name: str, reason: str) -> None:
        self._part.dropped[f"source {name}"] = reason


def _covered_key(entry: Registered, answer: str) -> str:
    return f"{entry.prefix}covered:{digest(answer)}:"


def _shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"
