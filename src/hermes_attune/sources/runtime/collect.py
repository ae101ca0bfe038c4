"""One turn's round of the sources: start what is not fresh, wait a little, take what there is."""

import time
from concurrent.futures import wait
from dataclasses import dataclass

from ...core.briefing import Contribution, Item, Priority
from ...core.errors import SourceError
from ...services.context import TurnContext
from . import lines
from .cache import KEPT_S, Record
from .late import LateAnswers
from .needs import Need, covered_key
from .refresher import Flight, Refresher

MAX_STALE_S = 3_600.0
"""How long past its freshness an answer may still be served, with its age."""


@dataclass
class _Pick:
    need: Need
    record: Record | None = None
    flight: Flight | None = None
    problem: str = ""
    """Why the record, if any, is not fresh."""
    late: bool = False


class Harvest:
    def __init__(
        self, context: TurnContext, refresher: Refresher, room: int, part: Contribution
    ) -> None:
        self._context = context
        self._refresher = refresher
        self._room = room
        self._part = part
        self._fetches_left = context.settings.context_sources.max_fetches
        self._said: dict[str, str] = {}

    def run(self, needs: list[Need], late: LateAnswers, began: float) -> None:
        picks = [self._pick(need) for need in self._without_duplicates(needs)]
        self._wait(picks, began)
        for pick in picks:
            if pick.need.method != "alerts":
                self._add(pick)
        for name, text in late.arrived():
            self._add_late(name, text)
        late.save([pick.need for pick in picks if pick.late and _worth_waiting_for(pick.need)])

    def _without_duplicates(self, needs: list[Need]) -> list[Need]:
        """The surest first, as those are the ones to keep under the cap. What may run on this
        thread comes last, so that the other calls are under way meanwhile.
        """
        chosen: dict[object, Need] = {}
        for need in sorted(needs, key=lambda need: -need.asked):
            first = chosen.setdefault(need.entry.traits.identity or need.key, need)
            if first.entry is not need.entry:
                self._drop(need.entry.name, f"it makes the same call as {first.entry.name}")
        return list(chosen.values())

    def _pick(self, need: Need) -> _Pick:
        pick, traits, cache = _Pick(need), need.entry.traits, self._refresher.cache
        pick.record = cache.get(need.key, need.fresh_s)
        if pick.record and cache.is_fresh(pick.record, need.fresh_s):
            return pick
        costly = need.triggered and traits.remote and need.entry.built_in
        if traits.remote and not self._context.live:
            pick.problem = "a dry run does not call it"
        elif costly and self._fetches_left <= 0:
            pick.problem = "the message triggered more than context_sources.max_fetches"
        else:
            try:
                pick.flight = self._refresher.start(need, now=self._context.turn.now)
                self._fetches_left -= costly
            except SourceError as error:
                pick.problem = f"failed: {error}"
        return pick

    def _wait(self, picks: list[_Pick], began: float) -> None:
        settings, now = self._context.settings.context_sources, time.monotonic()
        flying = [(pick, pick.flight) for pick in picks if pick.flight]
        for pick, flight in flying:
            if pick.need.asked:
                until = began + settings.asked_wait_s
            else:
                # A call that already kept one turn waiting does not get to do so again.
                until = min(flight.started, now) + settings.unasked_wait_s
            wait([flight.outcome], min(until, self._context.deadline) - time.monotonic())
        for pick, flight in flying:
            if not flight.outcome.done():
                pick.problem, pick.late = "it did not answer in time", True
            elif error := flight.outcome.exception():
                pick.problem = f"failed: {error}"
            else:
                pick.record = flight.outcome.result()

    def _add(self, pick: _Pick) -> None:
        need, record, name = pick.need, pick.record, pick.need.entry.name
        age_s = None
        if pick.problem:
            usable = record and self._refresher.cache.is_fresh(record, need.fresh_s + MAX_STALE_S)
            if not (record and record.value and usable and need.entry.traits.serves_stale):
                self._drop(name, pick.problem)
                return
            age_s = self._refresher.cache.age(record)
            self._drop(f"{name}, fresh answer", pick.problem)
        if not (record and record.value):
            return
        priority = Priority.ASKED if need.asked else Priority.BACKGROUND
        limit = self._room if need.asked else min(self._room, lines.MAX_UNASKED_CHARS)
        text = lines.shortened(record.value, limit)
        triggered = need.method != "poll"
        if need.asked or self._is_news(need, text, triggered):
            line = lines.labelled(name, text, lines.FOR_THIS if triggered else "", age_s)
            self._send(name, text, line, priority)
        else:
            self._drop(name, "unchanged since it was last sent")

    def _is_news(self, need: Need, text: str, triggered: bool) -> bool:
        def covered_by(answer: str) -> str | None:
            record = self._refresher.cache.get(covered_key(need.entry, answer), KEPT_S)
            return record.value if record else None

        notes, name = self._context.transcript.notes, need.entry.name
        return lines.is_news(notes, name, text, triggered=triggered, covered_by=covered_by)

    def _add_late(self, name: str, answer: str) -> None:
        text = lines.shortened(answer, self._room)
        if lines.is_news(self._context.transcript.notes, name, text, triggered=True):
            self._send(name, text, lines.labelled(name, text, lines.FOR_EARLIER), Priority.OFFER)

    def _send(self, name: str, text: str, line: str, priority: Priority) -> None:
        # Two sources that both say "2 open" do not mean the same, but a whole sentence does.
        said = text if len(text) >= lines.SHORTEST_DUPLICATE else f"{name}: {text}"
        if said not in self._said:
            self._said[said] = name
            self._part.items.append(Item(lines.ITEM_PREFIX + name, line, priority))
        elif self._said[said] != name:
            self._drop(name, f"it says the same as {self._said[said]}")

    def _drop(self, name: str, reason: str) -> None:
        self._part.dropped[lines.ITEM_PREFIX + name] = reason


def _worth_waiting_for(need: Need) -> bool:
    """A scheduled poll reaches the next turn by itself."""
    return need.triggered
