"""What the engine asks of the sources."""

import threading
import time
from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import tzinfo
from typing import TYPE_CHECKING

from ..core.alert import Alert
from ..core.briefing import Contribution
from ..core.speaker import LOCAL, Speaker
from ..services.context import TurnContext
from ..services.profile import Profile
from ..services.zones import zone_for
from .protocol import SourceTurn
from .runtime.lines import ITEM_PREFIX
from .runtime.registered import Registered, may_see
from .runtime.registry import Registry

if TYPE_CHECKING:
    from .runtime.polling import Polling

MAX_ANSWER_CHARS = 1_200
MIN_ANSWER_CHARS = 120
RESERVED_CHARS = 700
"""Of the budget, for the note's frame, the time and a nudge."""
LABEL_CHARS = 60
LOADING_WAIT_S = 10.0
"""For a tick, where no turn is waiting."""


class Sources:
    def __init__(self, profile: Profile, extra: Iterable[object] = ()) -> None:
        self._profile = profile
        self._registry = Registry(profile, extra)
        self._lock = threading.Lock()
        self._polling: Polling | None = None

    def lets_run(self, name: str, context: TurnContext) -> bool:
        """For a source that is a step of the engine. One passed in under its name replaces it."""
        options = getattr(context.settings.context_sources, name)
        wanted = options.enabled and name not in self._registry.given
        return wanted and may_see(context.speaker, options.private, options.owner)

    def gather(self, context: TurnContext) -> Contribution:
        began, part = time.monotonic(), Contribution()
        entries, broken = self._registry.current(context.settings.context_sources.asked_wait_s)
        if self._polling:
            self._polling.keep_only({entry.prefix for entry in entries})
        visible = [entry for entry in entries if entry.serves(context.speaker)]
        if context.speaker.private:  # nobody else is told which sources exist
            part.dropped = {ITEM_PREFIX + name: f"failed: {why}" for name, why in broken.items()}
            for entry in entries:
                if entry not in visible:
                    part.dropped[ITEM_PREFIX + entry.name] = "it is tied to another owner"
        if not visible:
            return part
        mentions = {
            each.name: each.traits.mentioned(context.words, context.transcript.notes)
            for each in visible
        }
        fired = [*context.signals.states, *context.signals.topics]
        asked = sum(bool(mentions[e.name]) or not e.topics.isdisjoint(fired) for e in visible)
        turn = self._source_turn(context, asked)
        self._poller().gather(context, turn, visible, mentions, part, began)
        return part

    def warm(self, context: TurnContext, likely: Collection[str]) -> None:
        """Fetch in the background the topics that a later message is likely to ask about."""
        if likely and context.live and (entries := self._visible(context.speaker)):
            turn = replace(self._source_turn(context, 1), signals={}, words="")
            self._poller().warm(turn, entries, likely)

    def conditions(self, context: TurnContext) -> list[Alert]:
        """The alerts that hold for this speaker, from the cache alone."""
        entries = self._visible(context.speaker)
        return self._poller().conditions(context, entries) if entries else []

    def check_alerts(self, person: str, now: float) -> dict[str, list[Alert] | None]:
        """Ask every source that this owner may see, and wait. None means that it failed."""
        settings = self._profile.settings()
        owner = person == LOCAL or person in settings.owners
        speaker = Speaker(person, person, owner=owner, direct=True, shared=False)
        entries, broken = self._registry.current(LOADING_WAIT_S)
        options = settings.context_sources.by_name()
        failed = [
            name
            for name in broken
            if name in options and may_see(speaker, True, options[name].owner)
        ]
        visible = [entry for entry in entries if entry.serves(speaker)]
        return dict.fromkeys(failed) | self._poller().check_alerts(visible, person, now)

    def zone(self, speaker: Speaker) -> tzinfo:
        return zone_for(self._profile, speaker)

    def close(self) -> None:
        with self._lock:
            polling, self._polling = self._polling, None
        if polling:
            polling.close()

    def _visible(self, speaker: Speaker) -> list[Registered]:
        entries = self._registry.current()[0]
        return [entry for entry in entries if entry.serves(speaker)]

    def _poller(self) -> "Polling":
        with self._lock:
            if self._polling is None:
                from .runtime.polling import Polling

                self._polling = Polling(self._profile.store, self._registry)
            return self._polling

    def _source_turn(self, context: TurnContext, asked: int) -> SourceTurn:
        share = (context.settings.budget_chars - RESERVED_CHARS) // max(1, asked) - LABEL_CHARS
        return SourceTurn(
            **vars(context.turn),
            typed=context.typed,
            words=context.words,
            speaker=context.speaker,
            signals=context.signals.states,
            zone=self.zone(context.speaker),
            notes=context.transcript.notes,
            room=max(MIN_ANSWER_CHARS, min(share, MAX_ANSWER_CHARS)),
        )
