"""Answers that missed their turn, kept for the next one of the same conversation."""

from collections.abc import Iterable

from ...services.context import TurnContext
from ...store import keys
from .needs import Need
from .refresher import Refresher
from .registered import Registered

KEPT_S = 900
MAX_AWAITED = 20


class LateAnswers:
    """The list is in the store, since the next turn of a one-shot run is a new process."""

    def __init__(
        self, context: TurnContext, refresher: Refresher, visible: Iterable[Registered]
    ) -> None:
        self._store, self._speaker = context.store, context.speaker
        self._refresher = refresher
        self._visible = visible
        self._key = keys.SOURCES + f":late:{context.turn.session_id}"
        self._before: dict[str, float] = self._store.get(
            self._key, {}, person=self._speaker.person, chat=self._speaker.chat
        )
        self._began = self._store.clock()
        self._awaited: dict[str, float] = {}

    def arrived(self) -> list[tuple[str, str]]:
        """Each source's name and text."""
        answers = []
        for key, asked_at in self._before.items():
            entry = next((each for each in self._visible if key.startswith(each.prefix)), None)
            if entry is None:
                continue
            if self._refresher.in_flight(key):
                self._awaited[key] = asked_at
            elif (record := self._refresher.cache.get(key)) and record.at >= asked_at:
                current = entry.traits.serves_stale or self._began - record.at < entry.ttl
                if record.value and current:
                    answers.append((entry.name, record.value))
        return answers

    def save(self, missed: Iterable[Need]) -> None:
        awaited = self._awaited | {need.key: self._began for need in missed}
        person, chat = self._speaker.person, self._speaker.chat
        if awaited and awaited != self._before:
            newest = dict(list(awaited.items())[-MAX_AWAITED:])
            self._store.put(self._key, newest, person=person, chat=chat, ttl=KEPT_S)
        elif self._before and not awaited:
            self._store.delete(self._key, person=person, chat=chat)
