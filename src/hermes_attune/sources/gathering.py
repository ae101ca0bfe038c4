"""What the engine asks of the sources."""

import threading
import time
from collections.abc import Collection, Iterable
from datetime import tzinfo
from typing import TYPE_CHECKING

from ..core.alert import Alert
from ..core.briefing import Contribution
from ..core.speaker import LOCAL, Speaker
from ..services.context import TurnContext
from ..services.profile import Profile
from ..services.zones import zone_for, zone_of, zone_of_turn
from ..settings.sources import STEP_SOURCES
from .protocol import SourceTurn
from .runtime.registered import Registered, may_see
from .runtime.registry import Registry

if TYPE_CHECKING:
    from .runtime.polling import Polling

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
        return wanted and may_see(context.speaker, options)

    def gather(self, context: TurnContext) -> Contribution:
        began, speaker = time.monotonic(), context.speaker
        entries, broken = self._registry.current(context.settings.context_sources.asked_wait_s)
        if self._polling:
            self._polling.fetcher.keep_only(entries)
        part, fired = Contribution(), {*context.signals.states, *context.signals.topics}
        visible = [entry for entry in entries if entry.serves(speaker)]
        unloaded = [
            each.name
            for each in context.settings.context_sources.custom
            if each.name in broken and fired.intersection(each.topics) and may_see(speaker, each)
        ]
        if visible or unloaded:
            turn = self._source_turn(context)
            part = self._poller().gather(context, turn, visible, unloaded, began)
        steps = {name: getattr(context.settings.context_sources, name) for name in STEP_SOURCES}
        withheld = [entry.name for entry in entries if entry not in visible] + [
            name for name, each in steps.items() if each.enabled and not may_see(speaker, each)
        ]
        if speaker.private:
            part.dropped |= {f"source {name}": f"failed: {why}" for name, why in broken.items()}
            part.dropped |= {f"source {name}": "it is tied to another owner" for name in withheld}
        elif withheld:  # nobody else is told which sources exist
            why = "this is not a one-to-one chat" if speaker.owner else "you are not an owner"
            part.dropped["private sources"] = f"withheld, as {why}"
        return part

    def warm(self, context: TurnContext, likely: Collection[str]) -> None:
        """Fetch in the background the topics that a later message is likely to ask about."""
        if likely and context.live and (entries := self._visible(context.speaker)):
            self._poller().warm(context, self._source_turn(context), entries, likely)

    def conditions(self, context: TurnContext) -> list[Alert]:
        """The alerts that hold for this speaker, from the cache alone."""
        entries = self._visible(context.speaker)
        return self._poller().conditions(self._source_turn(context), entries) if entries else []

    def check_alerts(self, person: str, now: float) -> dict[str, list[Alert] | None]:
        """Ask every source that this owner may see, and wait. None means that it failed."""
        speaker, options = self._alone(person), self._profile.settings().context_sources.by_name()
        _, broken = self._registry.current(LOADING_WAIT_S)
        failed = [
            n for n in broken if n in options and speaker.owner and may_see(speaker, options[n])
        ]
        turn = SourceTurn("", now=now, speaker=speaker, zone=zone_of(self._profile, person))
        return dict.fromkeys(failed) | self._poller().check_alerts(turn, self._visible(speaker))

    def built_in(self, name: str, person: str) -> object | None:
        """The source itself, if it is on and this person may see it."""
        visible = self._visible(self._alone(person))
        return next((each.source for each in visible if each.name == name and each.built_in), None)

    def zone(self, speaker: Speaker) -> tzinfo:
        return zone_for(self._profile, speaker)

    def close(self) -> None:
        with self._lock:
            polling, self._polling = self._polling, None
        if polling:
            polling.close()

    def _alone(self, person: str) -> Speaker:
        owner = person == LOCAL or person in self._profile.settings().owners
        return Speaker(person, person, owner=owner, direct=True, shared=False)

    def _visible(self, speaker: Speaker) -> list[Registered]:
        entries = self._registry.current()[0]
        return [entry for entry in entries if entry.serves(speaker)]

    def _poller(self) -> "Polling":
        with self._lock:
            if self._polling is None:
                from .runtime.polling import Polling

                self._polling = Polling(self._profile.store, self._registry)
            return self._polling

    def _source_turn(self, context: TurnContext) -> SourceTurn:
        return SourceTurn(
            **vars(context.turn),
            typed=context.typed,
            words=context.words,
            speaker=context.speaker,
            signals=context.signals.states,
            zone=context.state.part(zone_of_turn),
            notes=context.transcript.notes,
            transcript=context.transcript,
        )
